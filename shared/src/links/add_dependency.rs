use super::cycles;
use super::dependencies::{self, LinkKind, Target};
use crate::catalog::prelude::*;
use crate::tasks::{Status, TASK, Task, TaskKey};

/// Make a task wait for another, in any project; or only relate the two.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddDependency {
    /// The task that waits
    task_id: TaskKey,
    depends_on: TaskKey,
    #[serde(rename = "type")]
    kind: Option<LinkKind>,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Linked {
    message: String,
    dependency: Link,
    /// Of the task that waits.
    status: Status,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Link {
    id: i64,
    task: String,
    depends_on: String,
    r#type: LinkKind,
}

impl Operation for AddDependency {
    const SPEC: Spec = Spec::new(
        "add_dependency",
        Effect::Create,
        Role::Member,
        (Method::POST, "/tasks/{taskId}/dependencies"),
    )
    .listed(&[Main]);
    type Output = Linked;

    async fn run(&self, call: &Call) -> Result<Linked> {
        let (project, keys) = (self.project_id.as_deref(), std::slice::from_ref(&self.depends_on));
        let kind = self.kind.unwrap_or(LinkKind::DependsOn);
        let find = Target::select(call, project, keys);
        let exists = find.with_sql(format!(
            "SELECT 1 FROM links WHERE task = {TASK} AND kind = :link AND target = (SELECT id FROM ({}))",
            find.sql
        ));
        let (task, _, [found, exists]) =
            Task::load_with(call, &self.task_id, project, [find, exists.bind(":link", kind)]).await?;
        let targets = Target::each(call, project, keys, &found)?;
        let (statements, added) = if exists.is_empty() {
            dependencies::link(call, &task, kind, &targets)?
        } else {
            Default::default()
        };

        let (waiter, Target { reference: target, status, id, .. }) = (&task.reference, &targets[0]);
        let message = match kind {
            LinkKind::DependsOn if task.kind.has_ended() => {
                format!("{waiter} has ended, so it waits for {target} only if it is reopened.")
            }
            LinkKind::DependsOn => format!("{waiter} now waits for {target}, which is {status}."),
            LinkKind::RelatesTo => format!("{waiter} relates to {target}. Neither waits for the other."),
            LinkKind::DiscoveredFrom => {
                format!("{waiter} was discovered from {target}. Neither waits for the other.")
            }
        };
        let answer = call
            .sql("SELECT json_object('message', :message, 'status', (SELECT status FROM tasks WHERE id = :task),
                    'dependency', json_object('id', id, 'task', :waiter, 'dependsOn', :target_ref, 'type', kind))
                  FROM links WHERE task = :task AND kind = :link AND target = :target")
            .bind(":message", message)
            .bind(":task", task.id)
            .bind(":waiter", waiter)
            .bind(":link", kind)
            .bind(":target", *id)
            .bind(":target_ref", target);
        match call.create(statements, answer).await {
            Err(error) => Err(cycles::explain(call, error, added).await),
            linked => linked,
        }
    }
}
