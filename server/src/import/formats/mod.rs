//! One reader for each format, and how to tell which a path holds.

mod backlog_md;
mod beads;
mod csv;
mod shrimp;
mod task_driver;
mod task_master;
mod taskyard;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde_json::Value;
use taskyard_core::task_types::TaskType;

pub use self::csv::CsvOptions;
use super::source::{Source, read_text};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "lower")]
pub enum Format {
    Taskyard,
    TaskMaster,
    Beads,
    #[value(name = "backlog-md")]
    BacklogMd,
    Shrimp,
    TaskDriver,
    Csv,
}

/// Where in a repository, or in its own folder, each tool keeps its tasks.
const USUAL_PLACES: [&str; 10] = [
    ".taskmaster/tasks/tasks.json",
    ".beads/issues.jsonl",
    "backlog/tasks",
    ".backlog/tasks",
    "tasks/tasks.json",
    "tasks.json",
    "issues.jsonl",
    "project.json",
    "config.yml",
    "tasks",
];

impl Format {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

pub fn read(
    path: &Path,
    format: Option<Format>,
    csv: &CsvOptions,
    task_type: Option<&TaskType>,
) -> Result<(Format, Vec<Source>)> {
    let path = if path.is_dir() { locate(path)? } else { path.to_owned() };
    let text = if path.is_dir() { String::new() } else { read_text(&path)? };
    let format = format.map_or_else(|| detect(&path, &text), Ok)?;
    ensure!(
        format == Format::Csv || task_type.is_none(),
        "--type is for CSV, and this is {}.",
        format.name()
    );
    let document = || serde_json::from_str::<Value>(&text).context("It is not valid JSON");
    let source = match format {
        Format::Taskyard => return Ok((format, taskyard::read(&text)?)),
        Format::TaskMaster => task_master::read(document()?),
        Format::Beads => beads::read(&text),
        Format::BacklogMd => backlog_md::read(&path),
        Format::Shrimp => shrimp::read(document()?),
        Format::TaskDriver => task_driver::read(document()?),
        Format::Csv => csv::read(&text, csv, task_type),
    }?;
    ensure!(!source.tasks.is_empty() || source.records.project.is_some(), "It holds no tasks.");
    Ok((format, vec![source]))
}

/// A tool's file, or Backlog.md's folder.
fn locate(folder: &Path) -> Result<PathBuf> {
    let found = USUAL_PLACES.iter().map(|place| folder.join(place)).find(|path| path.exists());
    let found = found.with_context(|| format!("The folder holds none of {}.", USUAL_PLACES.join(", ")))?;
    let is_backlog = found.is_dir() || found.ends_with("config.yml");
    Ok(found.parent().filter(|_| is_backlog).unwrap_or(&found).to_owned())
}

fn detect(path: &Path, text: &str) -> Result<Format> {
    if path.is_dir() {
        return Ok(Format::BacklogMd);
    }
    ensure!(!text.trim().is_empty(), "It is empty.");
    let is_named_json =
        path.extension().is_some_and(|end| end.to_string_lossy().to_lowercase().contains("json"));
    if !is_named_json && !text.trim_start().starts_with('{') {
        return Ok(Format::Csv);
    }
    let first = serde_json::Deserializer::from_str(text).into_iter::<Value>().next();
    let first = first.transpose().context("It is not valid JSON")?.unwrap_or_default();
    let has = |field: &str| first.get(field).is_some();
    Ok(if has("taskyardExport") {
        Format::Taskyard
    } else if has("taskTypes") || has("project") && has("tasks") {
        Format::TaskDriver
    } else if first["tasks"][0].get("name").is_some() {
        Format::Shrimp
    } else if has("tasks")
        || first.as_object().is_some_and(|tags| tags.values().any(|tag| tag["tasks"].is_array()))
    {
        Format::TaskMaster
    } else if has("ref") && has("state") {
        bail!(
            "These are rows of a filtered export, which leaves out too much. Export without filters, or as CSV."
        )
    } else if has("_type") || has("id") && has("title") {
        Format::Beads
    } else {
        bail!("This JSON is not what Taskyard, Task Master, Beads, Shrimp or TaskDriver writes.")
    })
}

/// The lines of JSON Lines that are not blank, each with its place.
fn json_lines(text: &str) -> impl Iterator<Item = Result<(String, Value)>> {
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(|(line, number)| {
        let value = serde_json::from_str(line).with_context(|| format!("line {number} is not valid JSON"))?;
        Ok((format!("line {number}"), value))
    })
}
