//! A task as it is stored, for the changes that read it, decide in Rust and write it back.

use sha2::{Digest, Sha256};

use super::columns::BLOCKERS;
use super::key::deleted;
use super::words::Subtasks;
use super::{Blocker, Hold, Priority, REF, Review, Status, TASK, TaskId, TaskKey, WORKED_ON};
use crate::access::ActorId;
use crate::app::one_each;
use crate::catalog::prelude::*;
use crate::db::{Mode, Rows};
use crate::projects::{Project, ProjectId, SELECT_PROJECTS};
use crate::queue::{Claimant, Holder};
use crate::task_types::TaskTypeId;
use crate::task_types::template::Variables;
use crate::workflow::Kind;

/// It serialises to the columns that a save writes.
#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    pub project: ProjectId,
    pub version: i64,
    pub state: String,
    pub kind: Kind,
    pub failed: bool,
    pub hold: Option<Hold>,
    pub deleted_at: Option<i64>,
    #[serde(serialize_with = "as_rank")]
    pub priority: Priority,
    pub queued_at: i64,
    #[serde(serialize_with = "as_millis")]
    pub not_before: Option<Timestamp>,
    #[serde(serialize_with = "as_millis")]
    pub due_at: Option<Timestamp>,
    pub assignee: Option<ActorId>,
    pub fingerprint: Option<i64>,
    pub max_retries: u32,
    pub attempts: u32,
    pub releases: u32,
    pub rejections: u32,
    pub review: Review,
    pub approved: bool,
    pub has_criteria: bool,
    pub self_completed: bool,
    pub worker: Option<ActorId>,
    pub agent: Option<String>,
    pub completed_at: Option<i64>,
    pub batch: Option<String>,
    pub tags: Option<Vec<String>>,
    pub locks: Option<Vec<String>>,
    pub title: String,

    #[serde(skip_serializing)]
    pub uuid: String,
    #[serde(skip_serializing, rename = "ref")]
    pub reference: String,
    /// As it was read.
    #[serde(skip_serializing)]
    pub status: Status,
    #[serde(skip_serializing)]
    pub asking: bool,
    #[serde(skip_serializing)]
    pub has_started: bool,
    #[serde(skip_serializing)]
    pub subtasks: Option<Subtasks>,
    #[serde(skip_serializing)]
    pub blockers: Option<Vec<Blocker>>,
    #[serde(skip_serializing)]
    pub parent: Option<TaskId>,
    #[serde(skip_serializing)]
    pub depth: u32,
    #[serde(skip_serializing)]
    pub task_type: Option<TaskTypeId>,
    #[serde(skip_serializing)]
    pub assignee_name: Option<String>,
    #[serde(skip_serializing)]
    pub holder: Option<Holder>,
    /// Whether the caller has worked on it or on one of its subtasks. Known only for a task in review.
    #[serde(skip_serializing)]
    pub caller_worked: bool,

    /// What has been decided about it so far.
    #[serde(skip)]
    pub events: Vec<NewEvent>,
    #[serde(skip)]
    pub ends_lease: bool,
    /// The column in which it is to run, and for whom.
    #[serde(skip)]
    pub starts: Option<(String, Claimant)>,
}

/// Selects [`Task`]s. It wants a FROM clause that names the table `t`.
pub(crate) const SELECT_TASKS: &str = formatcp!(
    "SELECT t.id, t.uuid, {REF} AS ref, t.project, t.version, t.state, t.kind, t.status, t.failed, t.hold, t.asking,
       t.started_at IS NOT NULL AS has_started, t.subtasks, t.deleted_at, CAST(t.priority AS TEXT) AS priority, t.queued_at, t.not_before, t.due_at, t.assignee,
       t.parent, t.depth, t.task_type, t.fingerprint, t.max_retries, t.attempts, t.releases, t.rejections, t.review,
       t.approved, t.has_criteria, t.self_completed, t.worker, t.agent, t.completed_at, t.batch, t.tags, t.locks, t.title,
       {BLOCKERS} AS blockers, iif(t.kind = 'review', {WORKED_ON}, 0) AS caller_worked,
       (SELECT name FROM actors WHERE id = t.assignee) AS assignee_name,
       (SELECT {} FROM leases l WHERE l.task = t.id AND l.outcome IS NULL) AS holder",
    Holder::JSON
);

impl Task {
    /// The task and its project, even if it is deleted, and the rows of any other queries that use [`TASK`].
    pub async fn load_any<const N: usize>(
        call: &Call,
        key: &TaskKey,
        project: Option<&str>,
        also: [Statement; N],
    ) -> Result<(Self, Project, [Rows; N])> {
        let own = [
            formatcp!("{SELECT_TASKS} FROM tasks t WHERE t.id = {TASK}"),
            formatcp!("{SELECT_PROJECTS} WHERE p.id = (SELECT project FROM tasks WHERE id = {TASK})"),
        ];
        let queries = own
            .map(|text| call.sql(text))
            .into_iter()
            .chain(also)
            .map(|query| key.bind(call, project, query));
        let mut results = call.run(Mode::Read, queries.collect()).await?;
        let also = one_each(results.split_off(own.len()))?;
        let [task, project] = one_each(results)?;
        let own_token = |task: &Self| call.caller.lease_task.is_none_or(|only| only == task.id.0);
        Ok((task.first()?.filter(own_token).ok_or_else(|| key.not_found())?, project.one()?, also))
    }

    /// [`Self::load_any`] for a task that is not deleted.
    pub async fn load_with<const N: usize>(
        call: &Call,
        key: &TaskKey,
        project: Option<&str>,
        also: [Statement; N],
    ) -> Result<(Self, Project, [Rows; N])> {
        let loaded = Self::load_any(call, key, project, also).await?;
        loaded.0.require_present().map(|()| loaded)
    }

    pub async fn load(call: &Call, key: &TaskKey, project: Option<&str>) -> Result<(Self, Project)> {
        let (task, project, []) = Self::load_with(call, key, project, []).await?;
        Ok((task, project))
    }

    pub fn require_present(&self) -> Result<()> {
        if self.deleted_at.is_some() { Err(deleted(&self.reference)) } else { Ok(()) }
    }

    pub fn log(&mut self, event: NewEvent) {
        self.events.push(event);
    }

    pub(super) fn lane(&self) -> i64 {
        lane(self.assignee, self.task_type, &self.batch, &self.tags, &self.locks)
    }
}

/// Equal for tasks that no claim can tell apart.
pub(crate) fn lane(
    assignee: Option<ActorId>,
    task_type: Option<TaskTypeId>,
    batch: &Option<String>,
    tags: &Option<Vec<String>>,
    locks: &Option<Vec<String>>,
) -> i64 {
    digest(&(assignee, task_type, batch, tags, locks))
}

/// Equal for tasks with the same own text and variables, in any order.
pub(crate) fn fingerprint(instructions: Option<&str>, variables: Option<&Variables>) -> i64 {
    let mut variables = serde_json::Value::Object(variables.cloned().unwrap_or_default());
    variables.sort_all_objects();
    digest(&(instructions, variables))
}

fn digest(value: &impl Serialize) -> i64 {
    let hash = Sha256::digest(serde_json::to_vec(value).unwrap_or_default());
    hash.iter().take(8).fold(0, |sum, byte| sum << 8 | i64::from(*byte))
}

fn as_rank<S: serde::Serializer>(priority: &Priority, serializer: S) -> Result<S::Ok, S::Error> {
    priority.rank().serialize(serializer)
}

fn as_millis<S: serde::Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(Timestamp::millis).serialize(serializer)
}
