use std::collections::BTreeMap;

use super::{NAMED_TASKS, REF, Review, TaskKey};
use crate::catalog::prelude::*;
use crate::projects::Project;
use crate::workflow::{Kind, Workflow};

/// Move tasks to another project, with their subtasks and history. Old refs still resolve; leases are released.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MoveTasks {
    project_id: Option<String>,
    to_project_id: String,
    /// Tasks that have no parent; by default all the project's, up to 20,000 in a call
    #[schemars(length(max = 1000))]
    task_ids: Option<Vec<TaskKey>>,
    /// Old state to new state of the same kind; by default the one of the same name, else the first of that kind
    #[serde(default)]
    mapping: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Moved {
    moved: u64,
    /// Tasks still in the old project.
    remaining: u64,
}

const ROOTS: &str = formatcp!(
    "SELECT t.id FROM {NAMED_TASKS}
     UNION ALL
     SELECT id FROM (SELECT id FROM tasks WHERE :keys IS NULL AND project = :from AND status <> 'deleted' AND +parent IS NULL
                     ORDER BY +id LIMIT 20000)"
);
const MOVING: &str =
    formatcp!("(SELECT id FROM ({ROOTS}) UNION SELECT task FROM ancestry WHERE ancestor IN ({ROOTS}))");
const NEW_STATE: &str = "(SELECT value FROM json_each(:states) WHERE key = t.state)";

/// Why some task cannot move, if one cannot.
const OBSTACLE: &str = formatcp!(
    "SELECT {REF} || CASE
       WHEN t.project <> :from THEN ' is in another project.'
       WHEN t.parent IS NOT NULL AND t.parent NOT IN {MOVING} THEN ' is a subtask, and moves only with its parent.'
       WHEN t.deleted_at IS NOT NULL OR t.kind = 'running' AND (:has_review OR t.review = 'none') THEN NULL
       WHEN NOT :has_review AND t.review <> 'none' AND t.kind <> 'completed' THEN ' needs a review, for which the target has no state.'
       WHEN {NEW_STATE} IS NULL THEN ' is in ' || t.state || ', and the target has no state of the kind ' || t.kind || '.'
       END AS obstacle
     FROM tasks t WHERE t.id IN {MOVING} AND obstacle IS NOT NULL LIMIT 1"
);

const MOVE: [&str; 5] = [
    formatcp!("INSERT INTO stale {OBSTACLE}"),
    formatcp!(
        "UPDATE leases SET outcome = 'released', ended_at = :now, note = 'It was moved to another project.'
         WHERE project = :from AND outcome IS NULL AND +task IN {MOVING}"
    ),
    formatcp!(
        "INSERT INTO events (at, kind, actor, project, task, state, status, data, tells_of)
         SELECT :now, 'task_moved', :actor, :to, t.id, coalesce({NEW_STATE}, t.state), t.status, json_object('oldRef', {REF}), :from
         FROM tasks t WHERE t.id IN {MOVING}"
    ),
    formatcp!(
        "UPDATE tasks AS t SET project = :to, num = numbered.num, state = coalesce({NEW_STATE}, t.state),
           version = version + 1, updated_at = :now
         FROM (SELECT id, row_number() OVER (ORDER BY id) + (SELECT coalesce(max(num), 0) FROM refs WHERE project = :to) AS num
               FROM {MOVING}) numbered
         WHERE t.id = numbered.id"
    ),
    "SELECT changes() AS moved, (SELECT coalesce(sum(n), 0) FROM task_counts WHERE project = :from AND status <> 'deleted') AS remaining",
];

impl Operation for MoveTasks {
    const SPEC: Spec =
        Spec::new("move_tasks", Effect::Destroy, Role::Admin, (Method::POST, "/projects/{projectId}/moves"));
    type Output = Moved;

    async fn run(&self, call: &Call) -> Result<Moved> {
        let from = match self.task_ids.as_deref() {
            Some([first, ..]) if self.project_id.is_none() => super::Task::load(call, first, None).await?.1,
            _ => Project::load(call, self.project_id.as_deref()).await?,
        };
        let to = Project::load(call, Some(&self.to_project_id)).await?;
        if from.id == to.id {
            return Err(Error::invalid("toProjectId: the tasks are in that project already."));
        }
        to.require_open()?;
        let keys = self
            .task_ids
            .as_ref()
            .map(|keys| keys.iter().map(|key| key.canonical(Some(&from.name))).collect::<Vec<_>>());
        let obstacle =
            (call.sql(OBSTACLE).bind(":from", from.id).bind(":to", to.id).bind_json(":keys", &keys))
                .bind_json(":states", &self.states(&from.workflow, &to.workflow)?)
                .bind(":has_review", to.require_room_for(Review::Human).is_ok());
        let unknown = obstacle.with_sql(formatcp!(
            "SELECT key FROM json_each(:keys) WHERE value NOT IN (SELECT named.value FROM {NAMED_TASKS}) AND :keys IS NOT NULL"
        ));
        let [unknown, found] = call.read([unknown, obstacle.clone()]).await?;
        if let Some(key) =
            unknown.scalar::<Option<usize>>()?.and_then(|index| self.task_ids.as_ref()?.get(index))
        {
            return Err(key.not_found());
        }
        if let Some(obstacle) = found.scalar::<Option<String>>()? {
            return Err(Code::Conflict.because(obstacle));
        }
        let mut statements = vec![from.guard(call), to.guard(call)];
        statements.extend(MOVE.map(|text| obstacle.with_sql(text)));
        call.commit(statements).await?.pop().unwrap_or_default().one()
    }
}

impl MoveTasks {
    /// A move never changes a task's kind, so it cannot complete, start or approve anything.
    fn states<'a>(&self, from: &'a Workflow, to: &'a Workflow) -> Result<BTreeMap<&'a str, &'a str>> {
        let by_default = |state: &'a String| {
            let kind = from.kind(state);
            let first = if kind == Kind::Queued { Some(to.home()) } else { to.first(kind) };
            Some((state.as_str(), to.state(state).ok().filter(|same| to.kind(same) == kind).or(first)?))
        };
        let mut states: BTreeMap<_, _> = from.states.iter().filter_map(by_default).collect();
        for (old, new) in &self.mapping {
            let (old, new) = (from.state(old)?, to.state(new)?);
            if from.kind(old) != to.kind(new) {
                return Err(Error::invalid(format!(
                    "mapping: {old} is {}, but {new} is {}.",
                    from.kind(old),
                    to.kind(new)
                )));
            }
            states.insert(old, new);
        }
        Ok(states)
    }
}
