//! Sending one project's tasks to the server, in chunks.

use std::ops::Range;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};
use taskyard_core::transfer::{Imported, Linked, TaskRecord, arrange};
use taskyard_core::{Error, limits};

use super::report::Report;
use super::source::Source;
use crate::client::Client;

/// It leaves room in a request for the project's own records.
const CHUNK_BYTES: usize = limits::BODY_BYTES / 4;

pub struct Transfer {
    source: Source,
    project: String,
    /// What every key starts with, so that two files' ids do not meet.
    prefix: String,
    chunks: Vec<Range<usize>>,
    will_link: bool,
    outcome: Imported,
}

impl Transfer {
    pub fn new(mut source: Source, project: String, source_name: &str) -> Result<Self> {
        source.tasks = arrange(source.tasks)?;
        let prefix = format!("{source_name}:");
        for task in &mut source.tasks {
            let targets = task.links.iter_mut().map(|link| &mut link.target);
            // A UUID needs no prefix, and without one it stays the task's id.
            for key in targets.chain(&mut task.parent).chain([&mut task.key]).filter(|key| !is_uuid(key)) {
                key.insert_str(0, &prefix);
            }
        }
        let will_link = source.tasks.iter().any(|task| task.parent.is_some() || !task.links.is_empty());
        let chunks = chunks(&source.tasks)?;
        Ok(Self { source, project, prefix, chunks, will_link, outcome: Imported::default() })
    }

    pub async fn check(&mut self, client: &Client) -> Result<()> {
        self.send(client, "Checking", true).await?;
        Ok(self.outcome.older.refuse_cycles(&self.source.tasks)?)
    }

    pub async fn write(&mut self, client: &Client) -> Result<()> {
        self.send(client, "Writing", false).await
    }

    /// Another file whose ids also count from 1 would otherwise pass for one that was imported already.
    pub fn refuse_borrowed_ids(&self) -> Result<(), Error> {
        let Imported { present, retitled, .. } = self.outcome;
        if retitled * 2 <= present || self.source.tasks.iter().all(|task| is_uuid(&task.key)) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "{present} of the file's ids were imported into {} before, {retitled} of them with other titles. \
             If these are other tasks, give --source with a new name. If they are the same, give --source {}.",
            self.project,
            self.prefix.trim_end_matches(':')
        )))
    }

    pub async fn link(&mut self, client: &Client) -> Result<()> {
        let progress = self.progress("Linking")?;
        for chunk in self.chunks.iter().filter(|_| self.will_link) {
            let tasks = self.source.tasks[chunk.clone()].iter();
            let tasks: Value = tasks.map(|task| json!({ "key": task.key, "links": task.links })).collect();
            let arguments = json!({ "projectId": self.project, "tasks": tasks });
            let linked: Linked =
                serde_json::from_value(client.call_patiently("link_imported_tasks", arguments).await?)?;
            let remark = "A link to a task that this server does not have is left out.";
            self.outcome.notes.entry(remark.to_owned()).or_default().extend(linked.incomplete);
            progress.set_position(chunk.end as u64);
        }
        Ok(())
    }

    pub fn report(self) -> Report {
        let Source { tasks, mut notes, .. } = self.source;
        for (remark, keys) in &self.outcome.notes {
            keys.iter().for_each(|key| notes.add(remark, key.strip_prefix(&self.prefix).unwrap_or(key)));
        }
        Report {
            project: self.project,
            created: self.outcome.created,
            present: self.outcome.present,
            subtasks: tasks.iter().filter(|task| task.parent.is_some()).count(),
            links: tasks.iter().map(|task| task.links.len()).sum(),
            comments: tasks.iter().map(|task| task.comments.len()).sum(),
            notes,
        }
    }

    async fn send(&mut self, client: &Client, label: &'static str, dry_run: bool) -> Result<()> {
        let (progress, mut records, mut total) =
            (self.progress(label)?, self.source.records.clone(), Imported::default());
        for chunk in &self.chunks {
            let tasks = &self.source.tasks[chunk.clone()];
            let arguments = json!({
                "projectId": self.project, "records": records, "tasks": tasks,
                "willLink": self.will_link, "dryRun": dry_run,
            });
            let reply = client.call_patiently("import_tasks", arguments).await;
            total.add(serde_json::from_value(reply.map_err(|error| self.name_the_task(error, tasks))?)?);
            // It can be large, and no task's check needs it.
            records.research.clear();
            progress.set_position(chunk.end as u64);
        }
        self.outcome = total;
        Ok(())
    }

    /// The server knows a task only by its position in the chunk.
    fn name_the_task(&self, mut error: Error, tasks: &[TaskRecord]) -> Error {
        let named = error.message.strip_prefix("tasks: item ").and_then(|rest| {
            let (index, cause) = rest.split_once(": ")?;
            let task = tasks.get(index.parse::<usize>().ok()?)?;
            let id = task.key.strip_prefix(&self.prefix).unwrap_or(&task.key);
            Some(format!(
                "task {id:?}{}: {cause}",
                task.title.as_ref().map_or(String::new(), |title| format!(" ({title:?})"))
            ))
        });
        error.message = named.unwrap_or(error.to_string());
        error
    }

    fn progress(&self, label: &'static str) -> Result<ProgressBar> {
        let style = ProgressStyle::with_template("{msg:8} {wide_bar} {human_pos}/{human_len}")?;
        let bar = ProgressBar::new(self.source.tasks.len() as u64);
        Ok(bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear))
    }
}

fn is_uuid(key: &str) -> bool {
    uuid::Uuid::try_parse(key).is_ok()
}

/// There is always one, so that a project with no tasks is made too.
fn chunks(tasks: &[TaskRecord]) -> Result<Vec<Range<usize>>> {
    let (mut chunks, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, task) in tasks.iter().enumerate() {
        let size = serde_json::to_vec(task)?.len();
        if index > start && (bytes + size > CHUNK_BYTES || index - start == limits::TASKS_PER_CALL) {
            chunks.push(start..index);
            (start, bytes) = (index, 0);
        }
        bytes += size;
    }
    chunks.push(start..tasks.len());
    Ok(chunks)
}
