//! An event with its task, as webhooks and live streams carry it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use crate::activity::{Event, EventId, EventKind, SELECT_EVENTS};
use crate::db::{Json, Rows, Statement};
use crate::tasks::{EVERYTHING, TaskView};
use crate::{Result, Timestamp};

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    pub id: EventId,
    #[serde(rename = "event")]
    pub kind: EventKind,
    timestamp: Timestamp,
    actor: Option<String>,
    agent_name: Option<String>,
    project: Option<String>,
    /// The task, or else the event's details.
    data: Value,
    details: Option<Json>,
    #[serde(skip)]
    pub is_about_a_task: bool,
}

impl Payload {
    /// The events whose ids `ids` selects, as an admin sees them.
    pub(super) fn select_events(ids: &Statement) -> Statement {
        ids.with_sql(format!("{SELECT_EVENTS} AND e.id IN ({})", ids.sql)).bind(":sees_server", true)
    }

    /// The tasks of the events whose ids `ids` selects. `ids` binds `:scope`.
    pub fn select_tasks(ids: &Statement) -> Statement {
        let tasks = format!(
            "SELECT {EVERYTHING} FROM tasks t WHERE t.id IN (SELECT task FROM events WHERE id IN ({}))",
            ids.sql
        );
        ids.with_sql(tasks).bind(":by_id", false)
    }

    /// Lazy, since many events may be about one large task.
    pub fn join(events: Vec<Event>, tasks: &Rows) -> Result<impl Iterator<Item = Self> + use<>> {
        let tasks = tasks.all::<TaskView>()?.into_iter().map(|task| (task.id.clone(), task.rendered()));
        let tasks: HashMap<_, _> = tasks.collect();
        let joined = move |event: Event| {
            let task = event.task_id.as_ref().and_then(|id| tasks.get(id)).cloned();
            Self::new(event, task)
        };
        Ok(events.into_iter().map(joined))
    }

    fn new(event: Event, task: Option<TaskView>) -> Self {
        let is_about_a_task = task.is_some();
        let (data, details) = match task {
            // The task may have moved on since, but a `task_completed` must not say `queued`.
            Some(mut task) => {
                task.status = event.status.unwrap_or(task.status);
                task.state = event.state.unwrap_or(task.state);
                (json!(task), event.data)
            }
            None => (event.data.map_or_else(|| json!({}), |details| details.0), None),
        };
        let Event { id, kind, at, actor, agent_name, project, .. } = event;
        Self { id, kind, timestamp: at, actor, agent_name, project, data, details, is_about_a_task }
    }
}
