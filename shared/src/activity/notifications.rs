//! News of other actors' changes, handed over once each along with a tool's result.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use const_format::formatcp;
use serde::{Deserialize, Serialize};

use super::feed::{LAST_EVENT, VISIBLE, events_sql};
use super::{Event, EventId, EventKind, SELECT_EVENTS};
use crate::access::ActorId;
use crate::catalog::Call;
use crate::db::Statement;
use crate::projects::ProjectId;
use crate::{Result, Timestamp, limits};

const SHOWN: usize = 10;
const MAX_MARKS: usize = 10_000;

/// How far each connection has looked without finding news. The durable cursor moves only on delivery, so
/// without these an actor who works alone would scan its own events again at every call.
#[derive(Default)]
pub(crate) struct ScanMarks(Mutex<HashMap<Connection, EventId>>);

/// All that decides which events are news: the actor, what its credential reaches, and the URL's project.
type Connection = (ActorId, Option<Arc<[ProjectId]>>, Option<String>);

fn connection(call: &Call) -> Connection {
    (call.caller.actor, call.caller.scope.clone(), call.project.clone())
}

const PROJECT: &str = "coalesce((SELECT id FROM projects WHERE name = :project OR uuid = :project), 0)";
const CURSOR: &str = formatcp!(
    "coalesce((SELECT event FROM notification_cursors WHERE actor = :actor AND project = {PROJECT}), 0)"
);
const IS_NEWS: &str = formatcp!(
    "e.id > max({CURSOR}, :scanned, {LAST_EVENT} - {}) AND e.actor <> :actor AND +e.project IS NOT NULL
     AND (:project IS NULL OR +e.project = {PROJECT}) AND e.at >= (SELECT created_at FROM actors WHERE id = :actor)",
    limits::COUNTED_ROWS
);

/// Sends the question along with the call's first batch, so that finding no news costs no round trip.
pub(crate) fn look_for_notifications(call: &Call) {
    call.carry(news_sql(
        call,
        formatcp!(
            "SELECT {LAST_EVENT} AS last,
               EXISTS (SELECT 1 FROM events e LEFT JOIN tasks t ON t.id = e.task WHERE {IS_NEWS} AND {VISIBLE}) AS found"
        ),
    ));
}

pub(crate) async fn take_notifications(call: &Call) -> Option<Notifications> {
    #[derive(Deserialize)]
    struct Look {
        last: EventId,
        found: bool,
    }
    let look: Look = call.carried()?.one().ok()?;
    if look.found {
        // The call itself has succeeded. If this fails, the news waits for the next one.
        return deliver(call).await.ok()?;
    }
    let mut marks = marks(call);
    if marks.len() >= MAX_MARKS {
        marks.clear();
    }
    marks.insert(connection(call), look.last);
    None
}

/// Reads the news and moves the cursor in one batch, so that parallel calls never both deliver it.
async fn deliver(call: &Call) -> Result<Option<Notifications>> {
    let statements = [
        formatcp!("{SELECT_EVENTS} AND {IS_NEWS} ORDER BY e.id DESC LIMIT {SHOWN}"),
        formatcp!(
            "SELECT count(*) FROM events e LEFT JOIN tasks t ON t.id = e.task WHERE {IS_NEWS} AND {VISIBLE}"
        ),
        formatcp!("INSERT OR REPLACE INTO notification_cursors VALUES (:actor, {PROJECT}, {LAST_EVENT})"),
    ];
    let [latest, count, _] = call.app.write(statements.map(|text| news_sql(call, text))).await?;
    let latest: Vec<_> = latest.all::<Event>()?.iter().rev().map(Notification::of).collect();
    let count: usize = count.scalar()?;
    Ok((count > 0).then(|| Notifications { count, earlier: count - latest.len(), latest }))
}

fn news_sql(call: &Call, text: &'static str) -> Statement {
    let scanned = marks(call).get(&connection(call)).copied();
    events_sql(call, text).bind(":project", &call.project).bind(":scanned", scanned.unwrap_or(EventId(0)))
}

fn marks(call: &Call) -> MutexGuard<'_, HashMap<Connection, EventId>> {
    call.app.scan_marks.0.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Serialize)]
pub(crate) struct Notifications {
    count: usize,
    /// How many are not shown. `list_events` has them.
    earlier: usize,
    latest: Vec<Notification>,
}

#[derive(Serialize)]
struct Notification {
    at: Timestamp,
    text: String,
}

impl Notification {
    /// It quotes only names, never free text, so nobody can slip instructions into another's tool result.
    fn of(event: &Event) -> Self {
        let subject = event.task.as_deref().or(event.project.as_deref()).unwrap_or_default();
        let from = event.data.as_ref().and_then(|data| data.0["from"].as_str());
        let deed = match (event.kind, from, &event.state) {
            (EventKind::AttemptFailed | EventKind::TaskFailed, ..) => format!("failed {subject}"),
            (EventKind::QuestionAsked, ..) => format!("asked a question on {subject}"),
            (EventKind::TaskVerified, ..) => format!("gave a verdict on {subject}"),
            (EventKind::TaskRejected, _, Some(to)) => format!("rejected {subject}, which is back in {to}"),
            (_, Some(from), Some(to)) if from != to => format!("moved {subject} from {from} to {to}"),
            (EventKind::CommentAdded, ..) => format!("commented on {subject}"),
            (kind, ..) => match kind.as_str().rsplit_once('_') {
                Some(("task" | "project", verb)) => format!("{verb} {subject}"),
                Some((noun, verb)) => format!("{verb} {} on {subject}", noun.replace('_', " ")),
                None => format!("changed {subject}"),
            },
        };
        let at = Timestamp::from_millis(event.at.millis() / 1000 * 1000);
        Self { at, text: format!("{} {deed}", event.actor.as_deref().unwrap_or_default()) }
    }
}

impl fmt::Display for Notifications {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--- {} notification(s) from other actors ---", self.count)?;
        if self.earlier > 0 {
            write!(formatter, "\n  ({} earlier not shown; list_events has them)", self.earlier)?;
        }
        self.latest.iter().try_for_each(|news| write!(formatter, "\n  [{}] {}", news.at, news.text))
    }
}
