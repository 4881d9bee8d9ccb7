use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::feed::events_sql;
use super::{Event, EventKind, SELECT_EVENTS};
use crate::access::Role;
use crate::catalog::{Call, Effect, Operation, Order, Page, Spec};
use crate::db::Json;
use crate::tasks::{TASK, TaskKey};
use crate::{Error, Result, text};

/// The audit log of a task or a project: who changed what, with old and new values. Newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListEvents {
    project_id: Option<String>,
    task_id: Option<TaskKey>,
    #[schemars(extend("x-rare" = true))]
    kind: Option<EventKind>,
    /// An actor's name
    #[schemars(extend("x-rare" = true))]
    actor: Option<String>,
    #[schemars(extend("x-rare" = true))]
    order: Option<Order>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventList {
    pub events: Vec<Event>,
    pub next_cursor: Option<String>,
}

/// SQLite uses a partial index only for a query that repeats its condition.
const IN_RARE_EVENTS: &str = "
    AND e.kind = :kind AND e.kind <> 'task_created' AND e.kind <> 'task_claimed' AND e.kind <> 'task_completed'
    AND (:project IS NULL OR +e.project = :project)";

impl Operation for ListEvents {
    const SPEC: Spec = Spec::new("list_events", Effect::Read, Role::ReadOnly, (Method::GET, "/audit"));
    type Output = EventList;

    async fn run(&self, call: &Call) -> Result<EventList> {
        let project = match self.task_id {
            Some(_) => None,
            None => call.named_project(self.project_id.as_deref()).await?,
        };
        let is_rare = |kind| {
            !matches!(kind, EventKind::TaskCreated | EventKind::TaskClaimed | EventKind::TaskCompleted)
        };
        let subject = match (&self.task_id, &project) {
            (Some(_), _) => format!("AND e.task = {TASK}"),
            _ if self.kind.is_some_and(is_rare) => IN_RARE_EVENTS.to_owned(),
            (None, Some(_)) => "AND e.project = :project".to_owned(),
            (None, None) => String::new(),
        };
        let (beyond, direction) = self.order.unwrap_or(Order::Desc).keyset("e.id");
        let list = format!(
            "{SELECT_EVENTS} {subject} AND {beyond} AND (:kind IS NULL OR +e.kind = :kind)
             AND (:by IS NULL OR e.actor = (SELECT id FROM actors WHERE name = :by))
             ORDER BY e.id {direction} LIMIT :limit OFFSET :offset"
        );
        let list = (self.page.bind(events_sql(call, list))?)
            .bind(":project", project.map(|project| project.id))
            .bind(":kind", self.kind)
            .bind(":by", &self.actor);
        let is_known = list.with_sql("SELECT :by IS NULL OR EXISTS (SELECT 1 FROM actors WHERE name = :by)");
        let [events, is_known] = match &self.task_id {
            Some(task) => task.read(call, self.project_id.as_deref(), [list, is_known]).await?,
            None => call.read([list, is_known]).await?,
        };
        if !is_known.scalar::<bool>()? {
            let name = text::excerpt(self.actor.as_deref().unwrap_or_default(), 60);
            return Err(Error::invalid(format!("actor: there is no actor {name:?}.")));
        }
        let mut events: Vec<Event> = events.all()?;
        if self.page.limit.is_none() {
            events.iter_mut().for_each(Event::shorten);
        }
        Ok(EventList { next_cursor: self.page.cut(&mut events, |event| event.id), events })
    }
}

impl Event {
    /// Cuts long old and new values short. A list with an explicit `limit` has them whole.
    pub(crate) fn shorten(&mut self) {
        fn shorten(value: &mut Value, depth: u32) {
            match value {
                Value::Object(fields) if depth < 3 => {
                    fields.values_mut().for_each(|field| shorten(field, depth + 1))
                }
                Value::String(long) => *long = text::excerpt(long, 1000).into_owned(),
                other => *other = Json(other.take()).shortened(1000).0,
            }
        }
        self.data.iter_mut().for_each(|data| shorten(&mut data.0, 0));
    }
}
