//! The guarded write that ends every change to tasks that were read first.

use super::{SUMMARY, Task, TaskId, TaskReply, TaskView};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::projects::Project;
use crate::queue::{self, Lease};

/// Changes to any number of tasks, written by a fixed number of statements.
#[derive(Default)]
pub(crate) struct Changes {
    guards: Vec<Statement>,
    tasks: Vec<Task>,
    /// They run once the tasks' rows are written, and before events are logged.
    alongside: Vec<Statement>,
    /// They run last, when all has settled.
    afterwards: Vec<Statement>,
}

const GUARD: &str = "
    INSERT INTO stale SELECT 1 FROM json_each(:tasks) j CROSS JOIN tasks t ON t.id = j.value ->> 0
    WHERE t.version <> j.value ->> 1 OR (SELECT id FROM leases WHERE task = t.id AND outcome IS NULL) IS NOT j.value ->> 2";

const END_LEASES: &str = "
    UPDATE leases SET outcome = 'moved', ended_at = :now
    WHERE id IN (SELECT value ->> 2 FROM json_each(:tasks) WHERE value ->> 3)";

/// A holder's own write renews its lease, since agents forget to.
const RENEW_LEASES: &str = "
    UPDATE leases SET expires_at = iif(actor = :actor, max(expires_at, :now + duration), expires_at),
      work_state = (SELECT state FROM tasks WHERE id = task)
    WHERE id IN (SELECT value ->> 2 FROM json_each(:tasks) WHERE NOT value ->> 3)";

const UPDATE: &str = "
    UPDATE tasks SET version = version + 1, updated_at = :now, lane = j.value ->> 'lane',
      state = j.value ->> 'state', kind = j.value ->> 'kind', failed = j.value ->> 'failed', hold = j.value ->> 'hold',
      deleted_at = j.value ->> 'deleted_at', priority = j.value ->> 'priority', queued_at = j.value ->> 'queued_at',
      not_before = j.value ->> 'not_before', delayed = coalesce(j.value ->> 'not_before' > :now, 0),
      due_at = j.value ->> 'due_at', assignee = j.value ->> 'assignee', fingerprint = j.value ->> 'fingerprint',
      max_retries = j.value ->> 'max_retries', attempts = j.value ->> 'attempts', releases = j.value ->> 'releases',
      rejections = j.value ->> 'rejections', review = j.value ->> 'review', approved = j.value ->> 'approved',
      has_criteria = j.value ->> 'has_criteria', self_completed = j.value ->> 'self_completed',
      worker = j.value ->> 'worker', agent = j.value ->> 'agent', completed_at = j.value ->> 'completed_at',
      batch = j.value ->> 'batch', tags = j.value ->> 'tags', locks = j.value ->> 'locks', title = j.value ->> 'title'
    FROM json_each(:rows) j WHERE tasks.id = j.value ->> 'id'";

const LOG: &str = "
    INSERT INTO events (at, kind, actor, project, task, state, status, data, tells_of)
    SELECT :now, j.value ->> '$[1].kind', :actor, t.project, t.id, t.state, t.status, j.value ->> '$[1].data',
      j.value ->> '$[1].tells_of'
    FROM json_each(:events) j CROSS JOIN tasks t ON t.id = j.value ->> 0";

const SETTLE: &str = "INSERT INTO settle SELECT value ->> 0, :now FROM json_each(:tasks)";

impl Changes {
    /// The changes rest on this project's settings and workflow.
    pub fn in_project(call: &Call, project: &Project) -> Self {
        Self { guards: vec![project.guard(call)], ..Self::default() }
    }

    pub fn guard(&mut self, statement: Statement) {
        self.guards.push(statement);
    }

    pub fn save(&mut self, task: Task) {
        self.tasks.push(task);
    }

    pub fn alongside(&mut self, statements: impl IntoIterator<Item = Statement>) {
        self.alongside.extend(statements);
    }

    pub fn afterwards(&mut self, statements: impl IntoIterator<Item = Statement>) {
        self.afterwards.extend(statements);
    }

    pub fn statements(self, call: &Call) -> Vec<Statement> {
        #[derive(Serialize)]
        struct Row<'a> {
            lane: i64,
            #[serde(flatten)]
            task: &'a Task,
        }
        let Self { guards: mut statements, tasks, alongside, afterwards } = self;
        if tasks.is_empty() {
            statements.extend(alongside.into_iter().chain(afterwards));
            return statements;
        }
        let lease = |task: &Task| task.holder.as_ref().map(|holder| holder.lease);
        let versions: Vec<_> =
            tasks.iter().map(|task| (task.id, task.version, lease(task), task.ends_lease)).collect();
        let rows: Vec<_> = tasks.iter().map(|task| Row { lane: task.lane(), task }).collect();
        let events: Vec<_> =
            tasks.iter().flat_map(|task| task.events.iter().map(|event| (task.id, event))).collect();
        let guard = call.sql(GUARD).bind_json(":tasks", &versions);
        let [end_leases, renew_leases, settle] =
            [END_LEASES, RENEW_LEASES, SETTLE].map(|text| guard.with_sql(text));

        statements.extend([guard, end_leases, call.sql(UPDATE).bind_json(":rows", &rows), renew_leases]);
        statements.extend(alongside);
        statements.extend([call.sql(LOG).bind_json(":events", &events), settle]);
        statements.extend(
            tasks.iter().filter_map(|task| Some(queue::lease_for(call, task.id, task.starts.as_ref()?))),
        );
        statements.extend(afterwards);
        statements
    }

    pub async fn commit(self, call: &Call) -> Result<Vec<Rows>> {
        call.commit(self.statements(call)).await
    }

    /// Saves one more task, commits, and says where that task now stands.
    pub async fn commit_with(mut self, call: &Call, task: Task) -> Result<TaskReply> {
        let summary = call.sql(formatcp!(
            "SELECT {SUMMARY}, t.version, {} FROM tasks t
             LEFT JOIN leases l ON l.task = t.id AND l.secret = :secret AND l.agent IS NOT NULL WHERE t.id = :task",
            Lease::COLUMNS
        ));
        let secret = task.starts.as_ref().map(|(_, claimant)| &claimant.secret);
        self.afterwards([summary.bind(":task", task.id).bind(":secret", secret)]);
        self.save(task);
        let row = self.commit(call).await?.pop().unwrap_or_default();
        Ok(TaskReply { task: TaskView::one(call, &row)?, lease: row.one()? })
    }
}

/// Logs a change that leaves the task's own row alone, such as a comment, and renews the caller's lease on it.
pub(crate) fn log_for_task(call: &Call, task: TaskId, event: &NewEvent) -> [Statement; 2] {
    [
        "UPDATE leases SET expires_at = max(expires_at, :now + duration) WHERE task = :task AND outcome IS NULL AND actor = :actor",
        "INSERT INTO events (at, kind, actor, agent, project, task, state, status, data, tells_of)
         SELECT :now, :kind, :actor, iif(worker = :actor AND kind = 'running', agent, NULL), project, id, state, status, :data, :tells_of
         FROM tasks WHERE id = :task",
    ]
    .map(|text| event.bind(call.sql(text)).bind(":task", task))
}
