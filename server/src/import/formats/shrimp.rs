//! Shrimp Task Manager's `tasks.json`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use taskyard_core::Timestamp;
use taskyard_core::db::Json;
use taskyard_core::transfer::{AttachmentRecord, TaskRecord};

use crate::import::json::{Id, Rest, items, object};
use crate::import::source::{Source, attachment, criteria, depends_on, filled, instructions};
use crate::import::words::set_status;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: Id,
    name: String,
    description: Option<String>,
    notes: Option<String>,
    implementation_guide: Option<String>,
    analysis_result: Option<String>,
    verification_criteria: Option<String>,
    summary: Option<String>,
    status: Option<String>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    completed_at: Option<Timestamp>,
    #[serde(default)]
    dependencies: Vec<Dependency>,
    #[serde(default)]
    related_files: Vec<RelatedFile>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    task_id: Id,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RelatedFile {
    path: String,
    #[serde(rename = "type")]
    relation: Option<String>,
    description: Option<String>,
    line_start: Option<u32>,
    line_end: Option<u32>,
}

pub fn read(mut document: Value) -> Result<Source> {
    let mut source = Source::default();
    for (place, task) in items(document.get_mut("tasks").map(Value::take).unwrap_or_default(), "tasks")? {
        let task: Task = object(task, place)?;
        let sections = [
            ("Implementation guide", task.implementation_guide),
            ("Notes", task.notes),
            ("Analysis", task.analysis_result),
        ];
        let mut record = TaskRecord {
            key: task.id.to_string(),
            title: Some(task.name),
            instructions: instructions(task.description, sections),
            criteria: criteria(task.verification_criteria.as_deref()),
            result: task.summary.map(|summary| Json(summary.into())),
            created_at: task.created_at,
            updated_at: task.updated_at,
            completed_at: task.completed_at,
            links: task.dependencies.iter().map(|on| depends_on(on.task_id.to_string())).collect(),
            attachments: task.related_files.into_iter().map(RelatedFile::attachment).collect(),
            ..TaskRecord::default()
        };
        set_status(&mut record, task.status.as_deref());
        source.leave_out(&record.key, &task.rest, &[]);
        source.tasks.push(record);
    }
    Ok(source)
}

impl RelatedFile {
    fn attachment(self) -> AttachmentRecord {
        let relation = self.relation.map(|word| word.to_lowercase().replace('_', " "));
        let lines = self.line_start.zip(self.line_end).map(|(start, end)| format!("lines {start}-{end}"));
        let label: Vec<_> = [relation, lines, self.description].into_iter().flatten().collect();
        attachment(self.path, filled(&label.join(", ")))
    }
}
