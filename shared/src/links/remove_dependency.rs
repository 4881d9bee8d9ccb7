use super::dependencies::{self, LinkKind, TARGET, Target};
use crate::catalog::prelude::*;
use crate::tasks::{NAMED_TASKS, SELECT_TASKS, SUMMARY, TASK, Task, TaskKey, TaskView};

/// Remove a link, named by its two tasks or by its id.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveDependency {
    task_id: Option<TaskKey>,
    depends_on: Option<TaskKey>,
    #[schemars(extend("x-rare" = true))]
    dependency_id: Option<i64>,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unlinked {
    deleted: bool,
    task: TaskView,
}

/// Of several links between two tasks, the one that holds the task back goes first.
const LINK: &str = formatcp!(
    "coalesce(:link_id, (SELECT id FROM links WHERE task = {TASK} AND target = (SELECT t.id FROM {NAMED_TASKS})
                         ORDER BY kind <> 'depends_on' LIMIT 1))"
);

impl Operation for RemoveDependency {
    const SPEC: Spec = Spec::new(
        "remove_dependency",
        Effect::Destroy,
        Role::Member,
        (Method::DELETE, "/dependencies/{dependencyId}"),
    )
    .listed(&[Main]);
    type Output = Unlinked;

    async fn run(&self, call: &Call) -> Result<Unlinked> {
        let project = self.project_id.as_deref();
        let params =
            Target::select(call, project, self.depends_on.as_slice()).bind(":link_id", self.dependency_id);
        let params = match (&self.task_id, &self.depends_on, self.dependency_id) {
            (None, None, Some(_)) => TaskKey::bind_none(params),
            (Some(task), Some(_), None) => task.bind(call, project, params),
            _ => return Err(Error::invalid("Give taskId and dependsOn, or else dependencyId.")),
        };
        let queries = [
            formatcp!(
                "{SELECT_TASKS} FROM links k CROSS JOIN tasks t ON t.id = k.task WHERE k.id = {LINK} AND (:scope IS NULL OR t.project IN {SCOPE})"
            ),
            formatcp!(
                "SELECT k.kind, {TARGET} FROM links k CROSS JOIN tasks t ON t.id = k.target WHERE k.id = {LINK}"
            ),
        ];
        let [task, target] = call.read(queries.map(|text| params.with_sql(text))).await?;
        let task: Task = task.first()?.ok_or_else(|| {
            Code::NotFound.because("There is no such link. See get_task with include: dependencies.")
        })?;

        let mut statements = dependencies::unlink(call, &task, target.scalar::<LinkKind>()?, &target.all()?);
        statements.push(
            call.sql(formatcp!("SELECT {SUMMARY} FROM tasks t WHERE t.id = :task")).bind(":task", task.id),
        );
        Ok(Unlinked {
            deleted: true,
            task: TaskView::one(call, &call.commit(statements).await?.pop().unwrap_or_default())?,
        })
    }
}
