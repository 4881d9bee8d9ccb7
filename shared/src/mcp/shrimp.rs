//! On `/mcp/shrimp`, tasks take the shape of Shrimp's Task Object.

use std::sync::Arc;

use rmcp::model::Tool;
use serde_json::{Map, Value, json};

use crate::tasks::{Priority, Status};

const METADATA: [(&str, &str); 5] = [
    ("createdAt", "createdAt"),
    ("updatedAt", "updatedAt"),
    ("completedAt", "completedAt"),
    ("agentName", "assignedAgent"),
    ("tags", "tags"),
];

/// Rewrites every task in an answer. It follows only our own keys, so users' data stays as it is.
pub(super) fn present_tasks(answer: &mut Value) {
    match answer {
        Value::Array(items) => items.iter_mut().for_each(present_tasks),
        Value::Object(fields) => {
            if let Some(status) = fields.get("status").and_then(|status| status.as_str()?.parse().ok()) {
                fields.insert("status".to_owned(), shrimp_status(status).into());
                if fields.contains_key("id") {
                    present_task(fields);
                }
            }
            let nested = fields
                .iter_mut()
                .filter(|(key, _)| ["task", "tasks", "subtasks", "next"].contains(&key.as_str()));
            nested.for_each(|(_, value)| present_tasks(value));
            // get_task gives them beside the task, and split_tasks documents them there.
            if fields.contains_key("task")
                && !fields.contains_key("parentTask")
                && let Some(subtasks) = fields.shift_remove("subtasks")
            {
                fields["task"]["subtasks"] = subtasks;
            }
        }
        _ => {}
    }
}

fn shrimp_status(status: Status) -> &'static str {
    match status {
        Status::Queued | Status::Blocked | Status::Waiting => "pending",
        Status::Running | Status::Review => "in_progress",
        Status::Completed => "completed",
        Status::Failed | Status::Cancelled | Status::Deleted => "failed",
    }
}

fn present_task(task: &mut Map<String, Value>) {
    if let Some(priority) =
        task.get("priority").and_then(|priority| priority.as_str()?.parse::<Priority>().ok())
    {
        task.insert("priority".to_owned(), priority.rank().into());
        let dependencies = task.shift_remove("dependsOn").unwrap_or_else(|| json!([]));
        task.insert("dependencies".to_owned(), dependencies);
    }
    if let Some(instructions) = task.shift_remove("instructions") {
        task.insert("description".to_owned(), instructions);
    }
    let metadata: Map<_, _> = METADATA
        .iter()
        .filter_map(|(ours, theirs)| Some(((*theirs).to_owned(), task.shift_remove(*ours)?)))
        .collect();
    if !metadata.is_empty() {
        task.insert("metadata".to_owned(), metadata.into());
    }
}

/// A client that checks arguments against the schema must let Shrimp's numbers through.
pub(super) fn number_the_priorities(tool: &mut Tool) {
    fn visit(schema: &mut Map<String, Value>) {
        for (key, value) in schema {
            match value {
                Value::Object(_) if key == "priority" => {
                    *value = json!({ "type": "integer", "minimum": 0, "maximum": 4 })
                }
                Value::Object(nested) => visit(nested),
                _ => {}
            }
        }
    }
    visit(Arc::make_mut(&mut tool.input_schema));
}
