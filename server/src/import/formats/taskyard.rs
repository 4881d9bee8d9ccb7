//! Taskyard's own export.

use anyhow::{Context, Result, bail, ensure};

use super::json_lines;
use crate::export::{Line, VERSION};
use crate::import::source::Source;

pub fn read(text: &str) -> Result<Vec<Source>> {
    let mut sources: Vec<Source> = Vec::new();
    let mut has_ended = false;
    for line in json_lines(text) {
        let (place, line) = line?;
        ensure!(!has_ended, "{place} comes after the end of the export.");
        match serde_path_to_error::deserialize(line).with_context(|| place.clone())? {
            Line::TaskyardExport { version: VERSION } => {}
            Line::TaskyardExport { version } => {
                bail!(
                    "The export has version {version}, and this Taskyard reads {VERSION}. Upgrade Taskyard."
                )
            }
            Line::Records(records) => sources.push(Source { records: *records, ..Source::default() }),
            Line::Task(task) => {
                sources
                    .last_mut()
                    .with_context(|| format!("{place} is a task before any project."))?
                    .tasks
                    .push(*task);
            }
            Line::End { tasks } => {
                let found: usize = sources.iter().map(|source| source.tasks.len()).sum();
                ensure!(found == tasks, "The export had {tasks} tasks, and the file holds {found}.");
                has_ended = true;
            }
        }
    }
    ensure!(has_ended, "The export is cut short: its last line is missing.");
    Ok(sources)
}
