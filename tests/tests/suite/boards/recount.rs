//! Works out afresh, from the plain facts, all that the database keeps ready.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::queue::steps::*;

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Row {
    id: i64,
    pub reference: String,
    pub status: String,
    pub state: String,
    /// The kind that the project's workflow gives its state.
    kind: Option<String>,
    parent: Option<i64>,
    targets: Vec<i64>,
    locks: Vec<String>,
    project: i64,
    deleted: bool,
    failed: bool,
    held: bool,
    delayed: bool,
    questions: u32,
    leases: u32,
    pub events: u32,
}

const ROWS: &str = "
    SELECT t.id, p.name || '/' || t.num AS reference, t.status, t.state,
        p.workflow -> 'kinds' ->> t.state AS kind,
        t.parent, t.project, coalesce(t.locks, '[]') AS locks, t.deleted_at IS NOT NULL AS deleted, t.failed,
        t.hold IS NOT NULL AS held, t.delayed,
        (SELECT json_group_array(target) FROM links WHERE task = t.id AND kind = 'depends_on') AS targets,
        (SELECT count(*) FROM questions WHERE task = t.id AND answer IS NULL) AS questions,
        (SELECT count(*) FROM leases WHERE task = t.id AND outcome IS NULL AND purpose = 'work') AS leases,
        (SELECT count(*) FROM events WHERE task = t.id) AS events
    FROM tasks t JOIN projects p ON p.id = t.project";

/// What is kept, and a query that works the same out from `tasks`.
const KEPT: [(&str, &str); 4] = [
    (
        "SELECT project, status, state, n FROM task_counts WHERE n <> 0",
        "SELECT project, status, state, count(*) FROM tasks GROUP BY 1, 2, 3",
    ),
    (
        "SELECT project, state, lane, n, head FROM lanes",
        "SELECT project, state, lane, count(*) OVER lane,
                first_value(id) OVER (lane ORDER BY priority DESC, queued_at, id)
         FROM tasks WHERE status = 'queued' WINDOW lane AS (PARTITION BY project, state, lane)",
    ),
    (
        "SELECT project, task, path FROM held_locks",
        "SELECT project, t.id, value || '/' FROM tasks t, json_each(t.locks) WHERE status = 'running'",
    ),
    (
        "SELECT project, task, tag FROM task_tags",
        "SELECT project, t.id, value FROM tasks t, json_each(t.tags) WHERE deleted_at IS NULL",
    ),
];

#[derive(Debug, Default, PartialEq)]
pub struct Snapshot(pub BTreeMap<i64, Row>);

impl Snapshot {
    pub async fn of(database: &WatchedDatabase) -> Self {
        Self(database.query(ROWS).await.all::<Row>().unwrap().into_iter().map(|row| (row.id, row)).collect())
    }

    /// Every way in which the stored data differs from a recount.
    pub async fn faults(&self, database: &WatchedDatabase) -> Vec<String> {
        let mut faults = Vec::new();
        for (kept, fresh) in KEPT {
            let differing = format!(
                "WITH a AS ({kept}), b AS ({fresh})
                 SELECT * FROM (SELECT * FROM a EXCEPT SELECT * FROM b)
                 UNION ALL SELECT * FROM (SELECT * FROM b EXCEPT SELECT * FROM a)"
            );
            faults.extend(
                (!database.query(&differing).await.is_empty())
                    .then(|| format!("a recount differs from {kept}")),
            );
        }
        let mut locked = BTreeSet::new();
        for (id, row) in &self.0 {
            let expected = self.status_by_the_rule(*id);
            faults.extend((row.status != expected).then(|| format!("it should be {expected}: {row:?}")));
            let is_running = row.status == "running";
            faults
                .extend((row.leases != u32::from(is_running)).then(|| format!("a lease is amiss: {row:?}")));
            // The model's paths overlap only when they start with the same folder.
            let folders =
                row.locks.iter().filter(|_| is_running).map(|lock| (row.project, lock.split('/').next()));
            faults.extend(
                folders
                    .filter(|folder| !locked.insert(*folder))
                    .map(|_| format!("its lock is held twice: {row:?}")),
            );
        }
        faults
    }

    /// Whether a dependency, its own or an ancestor's, is not completed.
    /// Deleting a completed task undoes nothing.
    pub fn is_gated(&self, id: i64) -> bool {
        let row = &self.0[&id];
        let is_unmet = |target: &Row| target.kind.as_deref().is_some_and(|kind| kind != "completed");
        row.targets.iter().any(|target| is_unmet(&self.0[target]))
            || row.parent.is_some_and(|parent| self.is_gated(parent))
    }

    pub fn has_open_subtasks(&self, id: i64) -> bool {
        self.subtasks(id).iter().any(|status| !["completed", "failed", "cancelled"].contains(status))
    }

    fn subtasks(&self, id: i64) -> Vec<&str> {
        self.0.values().filter(|row| row.parent == Some(id) && !row.deleted).map(|row| &*row.status).collect()
    }

    fn status_by_the_rule(&self, id: i64) -> &str {
        let (row, subtasks) = (&self.0[&id], self.subtasks(id));
        let is_parked = row.held || row.questions > 0;
        let all_cancelled = !subtasks.is_empty() && subtasks.iter().all(|status| *status == "cancelled");
        let is_stuck = !self.has_open_subtasks(id) && (subtasks.contains(&"failed") || all_cancelled);
        match row.kind.as_deref().unwrap_or("in a state that its workflow lacks") {
            _ if row.deleted => "deleted",
            "queued" if row.failed => "failed",
            "queued" | "review" if is_parked => "waiting",
            "queued" if is_stuck => "waiting",
            "queued" if self.is_gated(id) || self.has_open_subtasks(id) || row.delayed => "blocked",
            kind => kind,
        }
    }
}
