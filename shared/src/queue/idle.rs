//! Why a claim gets nothing, so that an agent knows whether to wait or to stop.

use super::claim::{ANY_LOCKS, LANES, PUTS_REVIEW_OFF, UNLOCKED, WANTS_REVIEW};
use crate::catalog::prelude::*;
use crate::limits::COUNTED_ROWS;
use crate::projects::Counts;
use crate::task_types::unknown_type;
use crate::text;

/// When a lease of the project of `w` next lapses, or a delayed task comes due.
pub(super) const NEXT_DUE: &str = "
    (SELECT min(due) FROM (
       SELECT min(expires_at) AS due FROM leases WHERE project = w.project AND outcome IS NULL
       UNION ALL SELECT min(not_before) FROM tasks INDEXED BY tasks_delayed WHERE project = w.project AND delayed))";

/// Selects an [`Idle`] for `w`.
pub(super) const IDLE: &str = formatcp!(
    "SELECT (SELECT json_group_object(status, n) FROM (
               SELECT status, sum(n) AS n FROM task_counts WHERE project = w.project GROUP BY status)) AS counts,
       iif({ANY_LOCKS} AND NOT {WANTS_REVIEW},
           (SELECT coalesce(sum(n), 0) FROM (SELECT n.n FROM {LANES} AND NOT {UNLOCKED} LIMIT {COUNTED_ROWS})), 0) AS locked_out,
       (SELECT closed FROM projects WHERE id = w.project) AS closed,
       NOT {WANTS_REVIEW} AND EXISTS (SELECT 1 FROM full_projects WHERE project = w.project) AS is_full,
       (SELECT min(due) FROM (
          SELECT min(not_before) AS due FROM tasks INDEXED BY tasks_delayed WHERE project = w.project AND delayed
          UNION ALL SELECT iif({WANTS_REVIEW}, (
            SELECT min(leases.not_before) FROM tasks t INDEXED BY tasks_by_status CROSS JOIN leases ON leases.task = t.id
            WHERE t.project = w.project AND t.status = 'review' AND {PUTS_REVIEW_OFF}), NULL))) AS next_task_at,
       {NEXT_DUE} AS next_due, {WANTS_REVIEW} AS wants_review,
       iif(EXISTS (SELECT 1 FROM task_types WHERE uuid = lower(w.want_type) OR (project = w.project AND name = w.want_type)),
           NULL, w.want_type) AS unknown_type,
       (SELECT iif(max(name = w.want_state COLLATE NOCASE), NULL, group_concat(name, ', ')) FROM states
        WHERE project = w.project AND kind IN ('queued', 'review') AND w.want_state IS NOT NULL AND NOT {WANTS_REVIEW}) AS other_states"
);

#[derive(Deserialize)]
pub(super) struct Idle {
    counts: Counts,
    locked_out: u64,
    closed: bool,
    is_full: bool,
    wants_review: bool,
    next_task_at: Option<Timestamp>,
    pub next_due: Option<Timestamp>,
    unknown_type: Option<String>,
    other_states: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IdleReason {
    /// Queued, but assigned to someone else or outside the filters.
    queued: u64,
    blocked: u64,
    running: u64,
    waiting: u64,
    review: u64,
    /// Tasks that depend on these stay blocked until someone retries them.
    failed: Option<u64>,
    /// Queued, but a running task holds an overlapping lock.
    locked_out: u64,
    /// When the next delayed task comes due.
    next_task_at: Option<Timestamp>,
    at_max_running: Option<bool>,
    closed: Option<bool>,
}

impl Idle {
    /// Whether the project lets anything be claimed.
    pub fn has_room(&self) -> bool {
        !(self.closed || self.is_full)
    }

    /// Refuses a filter that names nothing, which would otherwise look like an empty queue for ever.
    pub fn check_filters(&self) -> Result<()> {
        match (&self.unknown_type, &self.other_states) {
            (Some(key), _) => Err(unknown_type(key)),
            (_, Some(states)) => Err(Error::invalid(format!("state: tasks can be claimed from {states}."))),
            _ => Ok(()),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn reason(&self) -> IdleReason {
        let Counts { queued, blocked, running, waiting, review, failed, .. } = self.counts;
        IdleReason {
            queued: queued.saturating_sub(self.locked_out),
            blocked,
            running,
            waiting,
            review,
            failed: Some(failed).filter(|count| *count > 0),
            locked_out: self.locked_out,
            next_task_at: self.next_task_at,
            at_max_running: self.is_full.then_some(true),
            closed: self.closed.then_some(true),
        }
    }

    pub fn error(&self) -> Error {
        let reason = self.reason();
        let queued = if self.has_room() { "queued for others or outside your filters" } else { "queued" };
        let counts = [
            (reason.running, "running"),
            (reason.blocked, "blocked"),
            (reason.locked_out, "locked out"),
            (
                reason.review,
                if self.wants_review {
                    "in review that you may not take (held by another, put off, your own work or for a person)"
                } else {
                    r#"in review (reviewers claim with state: "review")"#
                },
            ),
            (reason.waiting, "waiting for a person"),
            (reason.queued, queued),
            (
                if reason.blocked > 0 { self.counts.failed } else { 0 },
                "failed, which retry_task queues again",
            ),
        ];
        let counts = text::list(
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")),
        );
        let message = match self {
            Self { closed: true, .. } => "The project is closed. Stop.".to_owned(),
            Self { is_full: true, .. } => {
                format!("The project is at its maxRunning: {counts}. Claim again with waitSeconds.")
            }
            _ if counts.is_empty() => "No tasks are available, and none is on its way. Stop.".to_owned(),
            _ if reason.running > 0 || self.next_task_at.is_some() => {
                format!("No tasks are available now: {counts}. Claim again with waitSeconds.")
            }
            _ => format!("No tasks are available: {counts}. None will free itself without someone acting."),
        };
        let mut error = Code::NoTasksAvailable.because(message);
        if let Ok(serde_json::Value::Object(details)) = serde_json::to_value(reason) {
            error.details = details;
        }
        error
    }
}
