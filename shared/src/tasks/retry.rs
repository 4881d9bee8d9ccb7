use super::{Changes, Hold, Status, Task, TaskKey, TaskReply};
use crate::catalog::prelude::*;
use crate::projects::Project;
use crate::workflow::Kind;

/// Queue a failed, parked or ended task again, with fresh attempts.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetryTask {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
}

impl Operation for RetryTask {
    const SPEC: Spec =
        Spec::new("retry_task", Effect::Advance, Role::Member, (Method::POST, "/tasks/{taskId}/retry"))
            .listed(&[Main]);
    type Output = TaskReply;

    async fn run(&self, call: &Call) -> Result<TaskReply> {
        let (mut task, project) = Task::load(call, &self.task_id, self.project_id.as_deref()).await?;
        task.retry(call, &project)?;
        Changes::in_project(call, &project).commit_with(call, task).await
    }
}

impl Task {
    pub(super) fn retry(&mut self, call: &Call, project: &Project) -> Result<()> {
        project.require_open()?;
        if self.kind == Kind::Review && self.hold == Some(Hold::Releases) {
            // Its reviewers gave up, not its worker, so the work stands.
            self.log(NewEvent::new(EventKind::TaskRetried).with("from", &self.state));
            self.lift_hold();
            self.queued_at = call.now().millis();
            return Ok(());
        }
        if matches!(self.kind, Kind::Running | Kind::Review)
            || (self.status == Status::Queued && self.attempts == 0)
        {
            let message = format!("{} is {}, so there is nothing to retry.", self.reference, self.status);
            return Err(Code::InvalidTransition.because(message));
        }
        self.requeue(call, &project.workflow);
        Ok(())
    }
}
