//! The statements of a claim, for `get_next_task` and for `complete_task` with `next`.
//!
//! Both read what is wanted from one row `w`: the first from its arguments, the second from the lease just completed.

use super::Brief;
use super::brief_query::{BRIEF, SOURCES};
use super::idle::{IDLE, Idle};
use super::lease::DURATION;
use super::report::LEASE;
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::projects::ProjectId;
use crate::tasks::{WORKED_ON, view_sql};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Want {
    pub project_id: Option<String>,
    /// Only tasks with all these
    #[schemars(length(max = 20))]
    tags: Option<Vec<String>>,
    type_id: Option<String>,
    batch_id: Option<String>,
    /// A queued column, or "review" to review others' work
    state: Option<String>,
}

impl Want {
    pub const ROW: &str =
        "(SELECT :project AS project, :agent AS agent, :want_state AS want_state, :want_type AS want_type,
                                   :want_batch AS want_batch, :want_tags AS want_tags)";

    pub fn any(project_id: Option<String>) -> Self {
        Self { project_id, ..Self::default() }
    }

    pub fn bind(&self, call: &Call, project: ProjectId, agent: Option<&String>) -> Statement {
        view_sql(call, call.sql(""))
            .bind(":project", project)
            .bind(":agent", agent)
            .bind(":want_state", &self.state)
            .bind(":want_type", &self.type_id)
            .bind(":want_batch", &self.batch_id)
            .bind_json(":want_tags", &self.tags)
    }
}

/// Whether the task with this id passes the filters of `w`. It asks only narrow indexes, and the first tag
/// before it unpacks the list, since a claim may have to turn down every lane.
macro_rules! wanted {
    ($task:literal) => {
        formatcp!(
            "(w.want_batch IS NULL OR EXISTS (SELECT 1 FROM tasks INDEXED BY tasks_by_batch
                                              WHERE batch = w.want_batch AND id = {task}))
             AND (w.want_type IS NULL OR EXISTS (
                    SELECT 1 FROM tasks INDEXED BY tasks_by_type WHERE id = {task} AND task_type = (
                      SELECT id FROM task_types WHERE uuid = lower(w.want_type) OR (project = w.project AND name = w.want_type))))
             AND (w.want_tags IS NULL OR EXISTS (SELECT 1 FROM task_tags WHERE tag = w.want_tags ->> 0 AND task = {task})
                  AND NOT EXISTS (SELECT 1 FROM json_each(w.want_tags) wanted
                                  WHERE NOT EXISTS (SELECT 1 FROM task_tags WHERE tag = wanted.value AND task = {task})))",
            task = $task
        )
    };
}

/// The lanes `n` that `w` may take from, locks aside, each with its head `t`.
pub(super) const LANES: &str = formatcp!(
    "lanes n INDEXED BY lanes_in_claim_order CROSS JOIN tasks t ON t.id = n.head
     WHERE n.project = w.project AND (w.want_state IS NULL OR n.state = w.want_state COLLATE NOCASE)
       AND (t.assignee IS NULL OR t.assignee = :actor) AND {}",
    wanted!("n.head")
);

pub(super) const ANY_LOCKS: &str = "EXISTS (SELECT 1 FROM held_locks WHERE project = w.project)";
pub(super) const UNLOCKED: &str = formatcp!(
    "(t.locks IS NULL OR NOT {ANY_LOCKS} OR NOT EXISTS (SELECT 1 FROM lock_conflicts WHERE task = t.id))"
);

pub(super) const WANTS_REVIEW: &str = "
    (w.want_state IS NOT NULL AND EXISTS (SELECT 1 FROM states WHERE project = w.project AND kind = 'review'
                                          AND lower(w.want_state) IN (lower(name), 'review')))";

/// Whether a lease released the present review of `t` with a delay that still lasts. A person need not wait.
pub(super) const PUTS_REVIEW_OFF: &str =
    "leases.purpose = 'review' AND leases.not_before > :now AND leases.ended_at >= t.queued_at";

/// The tasks `t` that `w` may review. Who may depends on each task's history, so reviews have no lanes.
pub(super) const REVIEWS: &str = formatcp!(
    "tasks t INDEXED BY tasks_by_status
     WHERE t.project = w.project AND t.status = 'review' AND lower(w.want_state) IN (lower(t.state), 'review') AND {}
       AND NOT EXISTS (SELECT 1 FROM leases WHERE task = t.id AND (outcome IS NULL OR {PUTS_REVIEW_OFF}))
       AND CASE t.review WHEN 'human' THEN 0 WHEN 'peer' THEN NOT {WORKED_ON}
                         ELSE (t.worker, t.agent) IS NOT (:actor, coalesce(w.agent, '')) END",
    wanted!("t.id")
);

/// The task that `w` would get.
pub(super) const PICK: &str = formatcp!(
    "CASE WHEN {WANTS_REVIEW} THEN (SELECT t.id FROM {REVIEWS} ORDER BY t.priority DESC, t.queued_at, t.id LIMIT 1)
          WHEN EXISTS (SELECT 1 FROM full_projects WHERE project = w.project) THEN NULL
          ELSE (SELECT n.head FROM {LANES} AND {UNLOCKED} ORDER BY n.priority DESC, n.queued_at, n.head LIMIT 1) END"
);

const HELD: &str = "l.project = w.project AND l.actor = :actor AND l.agent = w.agent AND l.outcome IS NULL";

macro_rules! claim_for {
    ($want:expr) => {
        [
            formatcp!("INSERT INTO sweep VALUES ((SELECT project FROM {}), :now)", $want),
            // A name that holds a lease resumes it.
            formatcp!(
                "UPDATE leases SET expires_at = max(expires_at, :now + duration)
                 WHERE id = (SELECT l.id FROM {} w CROSS JOIN leases l ON {HELD})",
                $want
            ),
            formatcp!(
                "INSERT INTO leases (secret, task, project, actor, agent, purpose, from_state, work_state, started_at, duration,
                   expires_at, want_state, want_type, want_batch, want_tags)
                 SELECT :new_secret, t.id, p.id, :actor, w.agent, iif(t.kind = 'review', 'review', 'work'), t.state,
                   (SELECT on_claim FROM states WHERE project = p.id AND name = t.state), :now, {DURATION}, :now + {DURATION},
                   w.want_state, w.want_type, w.want_batch, w.want_tags
                 FROM {} w CROSS JOIN projects p ON p.id = w.project CROSS JOIN tasks t ON t.id = {PICK}
                 WHERE NOT p.closed AND changes() = 0",
                $want
            ),
            formatcp!("{BRIEF} FROM {} w CROSS JOIN leases l ON {HELD} {SOURCES}", $want),
            formatcp!("{IDLE} FROM {} w WHERE NOT EXISTS (SELECT 1 FROM leases l WHERE {HELD})", $want),
        ]
    };
}

const COMPLETED_LEASE: &str = formatcp!(
    "(SELECT project, agent, want_state, want_type, want_batch, want_tags FROM leases
      WHERE id = {LEASE} AND outcome = 'completed' AND agent IS NOT NULL)"
);

/// They need what [`Want::bind`] binds, and `:new_secret`.
pub(super) const CLAIM: [&str; 5] = claim_for!(Want::ROW);
/// They need what a report binds, and `:new_secret`.
pub(super) const CLAIM_NEXT: [&str; 5] = claim_for!(COMPLETED_LEASE);

pub(super) enum Claimed {
    Task(Box<Brief>),
    Nothing(Idle),
}

/// Reads the rows of a batch that ends with a claim's statements.
pub(super) fn outcome(call: &Call, results: &[Rows]) -> Result<Option<Claimed>> {
    match results {
        [.., brief, _] if !brief.is_empty() => Ok(Some(Claimed::Task(Box::new(Brief::of(call, brief)?)))),
        [.., idle] => Ok(idle.first()?.map(Claimed::Nothing)),
        [] => Ok(None),
    }
}
