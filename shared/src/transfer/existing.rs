//! What a project has already that a chunk of an import could repeat or clash with.

use std::collections::{HashMap, HashSet};

use super::TaskRecord;
use super::destination::Destination;
use crate::catalog::prelude::*;
use crate::task_types::{DuplicateHandling, TaskTypeId};
use crate::tasks::{TaskId, fingerprint};
use crate::workflow::Kind;

/// SQL for the row id of the task that `:project` knows by the key `k.value`.
pub(super) const KNOWN_TASK: &str = "
    coalesce((SELECT task FROM imported WHERE project = :project AND key = k.value),
             (SELECT id FROM tasks WHERE uuid = k.value AND project = :project))";

const STORED: &str = formatcp!(
    "SELECT k.value AS key, t.id, t.uuid, t.title, t.depth, t.hold IS 'importing' AS unlinked,
       t.project <> :project AS moved
     FROM json_each(:keys) k CROSS JOIN tasks t ON t.id = {KNOWN_TASK}"
);

const ORIGINALS: &str = "
    SELECT json_array(t.task_type, t.fingerprint) FROM json_each(:fingerprints) f
    CROSS JOIN tasks t INDEXED BY tasks_by_fingerprint ON t.fingerprint = f.value ->> 1
    WHERE +t.task_type = f.value ->> 0 AND t.status NOT IN ('failed', 'cancelled', 'deleted')";

const HOLDERS: &str = "
    SELECT lower(a.name) AS actor, l.agent FROM leases l CROSS JOIN actors a ON a.id = l.actor
    WHERE l.project = :project AND l.outcome IS NULL AND l.agent IS NOT NULL";

const LOCKS: &str = "SELECT path FROM held_locks WHERE project = :project";

pub(super) struct Existing {
    /// Those of the chunk's tasks and their parents that the project has, by key.
    pub tasks: HashMap<String, Stored>,
    originals: HashSet<(TaskTypeId, i64)>,
    holders: HashSet<Holder>,
    /// Each ends in `/`.
    locks: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Stored {
    key: String,
    pub id: TaskId,
    pub uuid: String,
    pub title: String,
    pub depth: u32,
    pub unlinked: bool,
    pub moved: bool,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Holder {
    /// In lower case.
    actor: String,
    agent: String,
}

impl Existing {
    pub async fn read(call: &Call, destination: &Destination, tasks: &[TaskRecord]) -> Result<Self> {
        let keys: HashSet<_> = tasks.iter().flat_map(|task| task.parent.iter().chain([&task.key])).collect();
        let identities: Vec<_> = tasks.iter().filter_map(|task| identity(destination, task)).collect();
        let in_project = |text: &'static str| call.sql(text).bind(":project", destination.project.id);
        let [stored, originals, holders, locks] = call
            .read([
                in_project(STORED).bind_json(":keys", &keys),
                call.sql(ORIGINALS).bind_json(":fingerprints", &identities),
                in_project(HOLDERS),
                in_project(LOCKS),
            ])
            .await?;
        let originals = originals.column::<Json>()?.into_iter().map(|pair| serde_json::from_value(pair.0));
        Ok(Self {
            tasks: stored.all::<Stored>()?.into_iter().map(|task| (task.key.clone(), task)).collect(),
            originals: originals.collect::<Result<_, _>>()?,
            holders: holders.all()?.into_iter().collect(),
            locks: locks.column()?,
        })
    }

    /// The task with this key, if an import that finished brought it, or none did.
    pub fn older(&self, key: &str) -> Option<&Stored> {
        self.tasks.get(key).filter(|task| !task.unlinked)
    }

    /// Counts the task in, unless it is a duplicate that its type does not allow.
    pub fn admit_task(&mut self, destination: &Destination, task: &TaskRecord) -> bool {
        identity(destination, task).is_none_or(|identity| self.originals.insert(identity))
    }

    /// Counts the task's live lease in, unless its agent's name or one of its locks is taken.
    pub fn admit_lease(&mut self, task: &TaskRecord) -> bool {
        let Some(lease) = task.live_lease() else { return true };
        let holder =
            lease.agent_name.clone().map(|agent| Holder { actor: lease.actor.to_ascii_lowercase(), agent });
        let locks = task.locks.iter().filter(|_| task.kind == Some(Kind::Running));
        let locks: Vec<_> = locks.map(|path| format!("{path}/")).collect();
        // The rule of the `lock_conflicts` view, which cannot see tasks that are not stored yet.
        let is_held =
            |path: &String| self.locks.iter().any(|held| held.starts_with(path) || path.starts_with(held));
        if locks.iter().any(is_held) || holder.is_some_and(|holder| !self.holders.insert(holder)) {
            return false;
        }
        self.locks.extend(locks);
        true
    }
}

/// What makes a task a duplicate, if its type allows none. Taskyard's own tasks have passed that check already.
fn identity(destination: &Destination, task: &TaskRecord) -> Option<(TaskTypeId, i64)> {
    let task_type = destination.task_type(task.task_type.as_deref()?).ok()?;
    let is_live = !task.failed && task.kind != Some(Kind::Cancelled);
    (task_type.duplicate_handling != DuplicateHandling::Allow && is_live && task.history.is_empty())
        .then(|| (task_type.row_id, fingerprint(task.instructions.as_deref(), task.variables.as_ref())))
}
