use crate::catalog::expect_version;
use crate::catalog::prelude::*;
use crate::links::NewComment;
use crate::tasks::{Changes, Task, TaskKey, TaskReply};

/// Move a task along its workflow: by default start, submit, approve, reject, complete, cancel or reopen.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransitionTask {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    transition: Option<String>,
    /// The column to move to, in place of the transition's name or to settle one that leads to several
    #[schemars(extend("x-aliases" = ["to"], "x-rare" = true))]
    state: Option<String>,
    comment: Option<String>,
    /// The name under which a move into a running column claims the task
    #[schemars(length(max = 100), extend("x-rare" = true))]
    agent_name: Option<String>,
    #[schemars(extend("x-rare" = true))]
    expected_version: Option<i64>,
}

impl Operation for TransitionTask {
    const SPEC: Spec = Spec::new(
        "transition_task",
        Effect::Destroy,
        Role::Member,
        (Method::POST, "/tasks/{taskId}/transitions"),
    )
    .listed(&[Main]);
    type Output = TaskReply;

    async fn run(&self, call: &Call) -> Result<TaskReply> {
        let (mut task, project) = Task::load(call, &self.task_id, self.project_id.as_deref()).await?;
        expect_version(self.expected_version, task.version)?;
        if self.transition.is_none() && self.state.is_none() {
            return Err(project.workflow.refusal(&task.state, "Give transition.".to_owned()));
        }
        let step =
            project.workflow.find_move(&task.state, self.transition.as_deref(), self.state.as_deref())?;
        task.move_to(call, &project, step.to, self.agent_name.as_deref())?;

        let mut changes = Changes::in_project(call, &project);
        if let Some(body) = &self.comment {
            let is_rejection = task.events.iter().any(|event| event.kind == EventKind::TaskRejected);
            let comment = if is_rejection { NewComment::feedback(body) } else { NewComment::new(body) };
            changes.afterwards(comment.insert(call, task.id));
        }
        changes.commit_with(call, task).await
    }
}
