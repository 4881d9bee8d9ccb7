//! Reading events, as far as the caller may see them, and following them live.

use std::time::Duration;

use const_format::formatcp;
use futures::future::{self, Either};
use futures::stream::{self, BoxStream, StreamExt};
use http::request::Parts;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{EventId, EventKind, ListEvents};
use crate::access;
use crate::catalog::{Call, Operation, SCOPE};
use crate::db::{Json, Statement};
use crate::tasks::{REF, Status};
use crate::time::minutes;
use crate::{Result, Timestamp};

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub id: EventId,
    pub at: Timestamp,
    pub kind: EventKind,
    /// Absent for what the server did by itself.
    pub actor: Option<String>,
    pub agent_name: Option<String>,
    pub project: Option<String>,
    /// The task's ref.
    pub task: Option<String>,
    pub task_id: Option<String>,
    pub state: Option<String>,
    pub status: Option<Status>,
    pub data: Option<Json>,
}

/// Whether the caller may see the event `e`, whose task is `t`. A task that moved out of reach takes its history along.
pub(super) const VISIBLE: &str = formatcp!(
    "iif(e.project IS NULL, :sees_server, :scope IS NULL OR (e.project IN {SCOPE} AND coalesce(t.project IN {SCOPE}, 1)))"
);

/// Selects [`Event`]s from `e`, ending in a WHERE clause that takes more `AND`s. It needs `:scope` and `:sees_server`.
pub(crate) const SELECT_EVENTS: &str = formatcp!(
    "SELECT e.id, e.at, e.kind, e.agent AS agentName, e.state, e.status, t.uuid AS taskId,
       (SELECT name FROM actors WHERE id = e.actor) AS actor,
       (SELECT name FROM projects WHERE id = e.project) AS project,
       {REF} AS task,
       iif(:scope IS NULL OR e.tells_of IS NULL OR e.tells_of IN {SCOPE}, e.data, NULL) AS data
     FROM events e LEFT JOIN tasks t ON t.id = e.task
     WHERE {VISIBLE}"
);

pub(crate) const LAST_EVENT: &str = "(SELECT coalesce(max(id), 0) FROM events)";

pub(crate) fn events_sql(call: &Call, text: impl Into<std::borrow::Cow<'static, str>>) -> Statement {
    call.sql(text).bind(":sees_server", call.caller.runs_the_server())
}

pub(crate) async fn last_event(call: &Call) -> Result<EventId> {
    call.read([call.sql(formatcp!("SELECT {LAST_EVENT}"))]).await?[0].scalar()
}

const PAGE: u32 = 200;
/// With the few seconds for which a credential is cached, this bounds how long a revoked stream stays open.
const CHECK_EVERY: Duration = Duration::from_millis(1500);
const LIFETIME: Duration = minutes(10);

/// Events after `after` (or from now) as they happen, with an empty batch now and then as a heartbeat.
///
/// It reads only when it is polled, so a slow reader buffers nothing. It ends after a while, on
/// revocation, and on any error: the client reconnects with the last id that it saw.
pub(crate) async fn follow(
    call: Call,
    request: Parts,
    after: Option<EventId>,
) -> Result<BoxStream<'static, Vec<Event>>> {
    call.caller.permit(&ListEvents::SPEC)?;
    let wakeups = call.app.ports.wakeups.listen();
    let position = match after {
        Some(position) => position,
        None => last_event(&call).await?,
    };
    let follower = Follower {
        ends_at: call.now() + LIFETIME,
        call,
        request,
        wakeups,
        position,
        behind: after.is_some(),
    };
    Ok(stream::unfold(follower, async |mut follower| Some((follower.next().await?, follower))).boxed())
}

struct Follower {
    call: Call,
    request: Parts,
    wakeups: BoxStream<'static, ()>,
    position: EventId,
    behind: bool,
    ends_at: Timestamp,
}

impl Follower {
    async fn next(&mut self) -> Option<Vec<Event>> {
        if !self.behind {
            let pause = self.call.app.ports.clock.sleep(CHECK_EVERY);
            if let Either::Left((woken, _)) = future::select(self.wakeups.next(), pause).await {
                self.behind = woken.map(|()| true)?;
            }
        }
        if self.call.now() >= self.ends_at {
            return None;
        }
        self.call.caller = access::authenticate(&self.call.app, &self.request).await.ok()?;
        if self.behind { self.catch_up().await.ok() } else { Some(Vec::new()) }
    }

    async fn catch_up(&mut self) -> Result<Vec<Event>> {
        let page =
            events_sql(&self.call, formatcp!("{SELECT_EVENTS} AND e.id > :after ORDER BY e.id LIMIT {PAGE}"));
        let last = self.call.sql(formatcp!("SELECT {LAST_EVENT}"));
        let [events, last] = self.call.read([page.bind(":after", self.position), last]).await?;
        let events: Vec<Event> = events.all()?;
        self.behind = events.len() == PAGE as usize;
        // Skipping to the end spares the next read the events that the caller may not see.
        self.position = events.last().filter(|_| self.behind).map_or(last.scalar()?, |event| event.id);
        Ok(events)
    }
}
