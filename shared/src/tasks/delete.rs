use super::{Changes, SELECT_TASKS, TASK, Task, TaskKey, TaskReply};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::limits;
use crate::workflow::{Kind, Workflow};

const DESCENDANTS: &str = formatcp!(
    "{SELECT_TASKS} FROM ancestry a CROSS JOIN tasks t ON t.id = a.task
     WHERE a.ancestor = {TASK} AND t.deleted_at IS (SELECT deleted_at FROM tasks WHERE id = a.ancestor) LIMIT {} + 1",
    limits::BULK_TASKS
);

/// Delete a task and its subtasks. A person can restore them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteTask {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    #[serde(flatten)]
    reply: TaskReply,
    deleted: bool,
    /// Nothing is erased, so restore_task can always bring it back.
    backup_created: bool,
}

impl Operation for DeleteTask {
    const SPEC: Spec =
        Spec::new("delete_task", Effect::Destroy, Role::Member, (Method::DELETE, "/tasks/{taskId}"))
            .listed(&[Main, Shrimp]);
    type Output = Deleted;

    async fn run(&self, call: &Call) -> Result<Deleted> {
        let (mut task, project, [family]) =
            Task::load_with(call, &self.task_id, self.project_id.as_deref(), [call.sql(DESCENDANTS)]).await?;
        let (mut changes, now) = (Changes::in_project(call, &project), call.now());
        for mut subtask in Task::family(&family)? {
            subtask.delete(call, now);
            changes.save(subtask);
        }
        task.delete(call, now);
        changes.afterwards([no_orphans(call, task.id)]);
        Ok(Deleted { reply: changes.commit_with(call, task).await?, deleted: true, backup_created: true })
    }
}

/// Bring back a deleted task, with the subtasks that were deleted with it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreTask {
    task_id: TaskKey,
    project_id: Option<String>,
}

impl Operation for RestoreTask {
    const SPEC: Spec =
        Spec::new("restore_task", Effect::Advance, Role::Member, (Method::POST, "/tasks/{taskId}/restore"));
    type Output = TaskReply;

    async fn run(&self, call: &Call) -> Result<TaskReply> {
        let parent = call.sql(formatcp!(
            "{SELECT_TASKS} FROM tasks t WHERE t.id = (SELECT parent FROM tasks WHERE id = {TASK})"
        ));
        let (mut task, project, [family, parent]) =
            Task::load_any(call, &self.task_id, self.project_id.as_deref(), [call.sql(DESCENDANTS), parent])
                .await?;
        if task.deleted_at.is_none() {
            return Err(Code::InvalidTransition.because(format!("{} is not deleted.", task.reference)));
        }
        project.require_open()?;
        let mut changes = Changes::in_project(call, &project);
        if let Some(parent) = parent.first::<Task>()? {
            parent.require_present().map_err(|error| error.within("Restore its parent first"))?;
            changes.afterwards([no_orphans(call, parent.id)]);
        }
        for mut subtask in Task::family(&family)? {
            subtask.restore(&project.workflow);
            changes.save(subtask);
        }
        task.restore(&project.workflow);
        changes.commit_with(call, task).await
    }
}

/// Aborts its batch if a rival call has left a live task under this one while it is deleted.
fn no_orphans(call: &Call, task: super::TaskId) -> Statement {
    call.sql(
        "INSERT INTO stale SELECT 1 FROM tasks root CROSS JOIN ancestry a ON a.ancestor = root.id CROSS JOIN tasks t ON t.id = a.task
         WHERE root.id = :task AND root.deleted_at IS NOT NULL AND t.deleted_at IS NULL",
    )
    .bind(":task", task)
}

impl Task {
    /// The rows of a query for descendants that asked for one more than the limit.
    pub(crate) fn family(rows: &Rows) -> Result<Vec<Self>> {
        let limit = limits::BULK_TASKS;
        if rows.rows.len() > limit {
            return Err(Code::TooLarge.because(format!(
                "It has more than {limit} subtasks. Use bulk_update with parentId on them first."
            )));
        }
        rows.all()
    }

    /// Tasks that are deleted together share `at`, which is how they are restored together.
    pub(crate) fn delete(&mut self, call: &Call, at: Timestamp) {
        self.put_back(call, "It was deleted.");
        self.deleted_at = Some(at.millis());
        self.log(NewEvent::new(EventKind::TaskDeleted));
    }

    fn restore(&mut self, workflow: &Workflow) {
        // The workflow may have changed meanwhile.
        if workflow.kinds.get(&self.state) != Some(&self.kind) {
            self.state = workflow.first(self.kind).unwrap_or(workflow.home()).to_owned();
            self.kind = workflow.kind(&self.state);
        }
        self.failed &= self.kind == Kind::Queued;
        self.deleted_at = None;
        self.log(NewEvent::new(EventKind::TaskRestored));
    }
}
