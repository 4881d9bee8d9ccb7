//! Task Master's `tasks.json`: lists of tasks by tag, or in older files just one list.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use taskyard_core::Timestamp;
use taskyard_core::transfer::TaskRecord;

use crate::import::json::{Id, Rest, items, object};
use crate::import::source::{Source, criteria, depends_on, instructions};
use crate::import::words::set_status;

/// The tag that Task Master gives the tasks of an older file.
const DEFAULT_TAG: &str = "master";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: Id,
    title: String,
    description: Option<String>,
    details: Option<String>,
    test_strategy: Option<String>,
    status: Option<String>,
    priority: Option<String>,
    assignee: Option<String>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    dependencies: Vec<Id>,
    #[serde(default)]
    subtasks: Vec<Value>,
    #[serde(flatten)]
    rest: Rest,
}

pub fn read(mut document: Value) -> Result<Source> {
    let mut source = Source::default();
    if document["tasks"].is_array() {
        read_tag(&mut source, None, document["tasks"].take())?;
        return Ok(source);
    }
    let mut tags: Vec<_> =
        document.as_object_mut().context("It must be a JSON object.")?.iter_mut().collect();
    // The order of an object's keys means nothing, and the order of tasks does.
    tags.sort_by_key(|(tag, _)| (*tag != DEFAULT_TAG, *tag));
    for (tag, list) in tags {
        let tasks = list.get_mut("tasks").with_context(|| format!("The tag {tag:?} has no tasks."))?;
        read_tag(&mut source, Some(tag), tasks.take()).with_context(|| tag.clone())?;
    }
    Ok(source)
}

fn read_tag(source: &mut Source, tag: Option<&str>, tasks: Value) -> Result<()> {
    // Ids repeat across tags.
    let key = |id: &str| format!("{}/{id}", tag.unwrap_or(DEFAULT_TAG));
    for (place, task) in items(tasks, "tasks")? {
        let mut task: Task = object(task, &place)?;
        let subtasks = std::mem::take(&mut task.subtasks).into_iter().enumerate();
        let subtasks = subtasks.map(|(index, subtask)| object(subtask, format!("{place}.subtasks[{index}]")));
        let subtasks: Vec<Task> = subtasks.collect::<Result<_>>()?;
        let id = task.id.to_string();
        let parent = record(source, task, tag, key);

        // Within a subtask, a bare number is a sibling if there is one, and 12.3 is absolute.
        let siblings: HashSet<_> = subtasks.iter().map(|subtask| subtask.id.to_string()).collect();
        let within = |own: &str| {
            if siblings.contains(own) && !own.contains('.') { key(&format!("{id}.{own}")) } else { key(own) }
        };
        let (parent_key, priority) = (parent.key.clone(), parent.priority);
        source.tasks.push(parent);
        for subtask in subtasks {
            let subtask = record(source, subtask, tag, within);
            let priority = subtask.priority.or(priority);
            source.tasks.push(TaskRecord { parent: Some(parent_key.clone()), priority, ..subtask });
        }
    }
    Ok(())
}

fn record(source: &mut Source, task: Task, tag: Option<&str>, key_of: impl Fn(&str) -> String) -> TaskRecord {
    let key = key_of(&task.id.to_string());
    source.leave_out(&key, &task.rest, &["parentId", "parentTaskId"]);
    if !task.subtasks.is_empty() {
        source.notes.add("Subtasks of a subtask are left out.", &key);
    }
    let mut record = TaskRecord {
        title: Some(task.title),
        instructions: instructions(task.description, [("Details", task.details)]),
        criteria: criteria(task.test_strategy.as_deref()),
        priority: source.priority(&key, task.priority.as_deref()),
        tags: tag.map(str::to_owned).into_iter().chain(task.tags).collect(),
        assignee: task.assignee,
        created_at: task.created_at.or(task.updated_at),
        updated_at: task.updated_at,
        links: task.dependencies.iter().map(|id| depends_on(key_of(&id.to_string()))).collect(),
        key,
        ..TaskRecord::default()
    };
    set_status(&mut record, task.status.as_deref());
    record
}
