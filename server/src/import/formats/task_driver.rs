//! TaskDriver's project file: `{project, taskTypes, tasks}`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};
use taskyard_core::Timestamp;
use taskyard_core::db::Json;
use taskyard_core::projects::Config;
use taskyard_core::task_types::DuplicateHandling;
use taskyard_core::transfer::{CommentRecord, ProjectRecord, TaskRecord, TaskTypeRecord};

use crate::import::json::{Id, Rest, items, object};
use crate::import::source::Source;
use crate::import::words::set_status;

#[derive(Deserialize)]
struct Project {
    name: Option<String>,
    description: Option<String>,
    instructions: Option<String>,
    status: Option<String>,
    #[serde(default)]
    config: Defaults,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Defaults {
    default_max_retries: Option<u32>,
    default_lease_duration_minutes: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TaskType {
    id: String,
    name: String,
    template: Option<String>,
    #[serde(default)]
    variables: Vec<String>,
    duplicate_handling: Option<DuplicateHandling>,
    max_retries: Option<u32>,
    lease_duration_minutes: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    id: Id,
    type_id: Option<String>,
    description: Option<String>,
    instructions: Option<String>,
    variables: Option<Map<String, Value>>,
    batch_id: Option<String>,
    status: Option<String>,
    retry_count: Option<u32>,
    max_retries: Option<u32>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    completed_at: Option<Timestamp>,
    failed_at: Option<Timestamp>,
    #[serde(default)]
    result: Outcome,
    #[serde(default)]
    attempts: Vec<Attempt>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
struct Outcome {
    output: Option<Json>,
    error: Option<String>,
    #[serde(alias = "outputs")]
    metadata: Option<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attempt {
    agent_name: Option<String>,
    completed_at: Option<Timestamp>,
    result: Option<Outcome>,
}

pub fn read(document: Value) -> Result<Source> {
    let mut document: Map<String, Value> =
        serde_json::from_value(document).context("It must be a JSON object")?;
    let mut part = |name: &str| document.remove(name).with_context(|| format!("It has no {name:?}."));
    let mut source = Source::default();
    let project: Project = object(part("project")?, "project")?;
    source.records.project = Some(ProjectRecord {
        name: project.name,
        description: project.description,
        instructions: project.instructions,
        closed: project.status.is_some_and(|status| status == "closed"),
        config: Some(Config {
            default_max_retries: project.config.default_max_retries,
            default_lease_duration_minutes: minutes(
                &mut source,
                "project",
                project.config.default_lease_duration_minutes,
            ),
            ..Config::default()
        }),
        ..ProjectRecord::default()
    });
    let mut type_names = HashMap::new();
    for (place, task_type) in items(part("taskTypes")?, "taskTypes")? {
        let task_type: TaskType = object(task_type, place)?;
        type_names.insert(task_type.id.clone(), task_type.name.clone());
        let lease_minutes = minutes(&mut source, &task_type.name, task_type.lease_duration_minutes);
        source.records.task_types.push(TaskTypeRecord {
            id: Some(task_type.id),
            name: task_type.name,
            templates: task_type.template.into_iter().collect(),
            variables: task_type.variables,
            duplicate_handling: task_type.duplicate_handling,
            max_retries: task_type.max_retries,
            lease_minutes,
        });
    }
    for (place, task) in items(part("tasks")?, "tasks")? {
        let task: Task = object(task, place)?;
        source.leave_out(
            &task.id.to_string(),
            &task.rest,
            &["projectId", "assignedTo", "assignedAt", "leaseExpiresAt"],
        );
        source.tasks.push(record(task, &type_names));
    }
    Ok(source)
}

fn record(task: Task, type_names: &HashMap<String, String>) -> TaskRecord {
    let named_in_variables = task.variables.as_ref().and_then(|variables| variables.get("title")?.as_str());
    // TaskDriver fills in this description when it is given none.
    let title = task.description.filter(|description| !description.starts_with("Task of type "));
    let failures = task.attempts.into_iter().filter_map(|attempt| {
        let body = format!("An attempt failed: {}", attempt.result?.error?);
        Some(CommentRecord {
            body,
            agent_name: attempt.agent_name,
            created_at: attempt.completed_at,
            ..CommentRecord::default()
        })
    });
    let mut record = TaskRecord {
        key: task.id.to_string(),
        title: title.or(named_in_variables.map(str::to_owned)),
        instructions: task.instructions,
        task_type: task.type_id.map(|id| type_names.get(&id).cloned().unwrap_or(id)),
        variables: task.variables,
        batch_id: task.batch_id,
        attempts: task.retry_count,
        max_retries: task.max_retries,
        result: task.result.output,
        outputs: task.result.metadata,
        error: task.result.error,
        created_at: task.created_at,
        updated_at: task.updated_at.or(task.completed_at).or(task.failed_at),
        completed_at: task.completed_at,
        comments: failures.collect(),
        ..TaskRecord::default()
    };
    set_status(&mut record, task.status.as_deref());
    record
}

fn minutes(source: &mut Source, owner: &str, minutes: Option<f64>) -> Option<u32> {
    if minutes?.fract() != 0.0 {
        source.notes.add("A lease duration is rounded up to whole minutes.", owner);
    }
    Some(minutes?.ceil() as u32)
}
