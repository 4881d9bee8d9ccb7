use super::LinkKind;
use crate::catalog::prelude::*;
use crate::tasks::{REF, Status, TASK, TaskKey};

/// A link from `task` to `dependsOn`. An end that the caller may not see is `hidden`, with no title or status.
#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: LinkKind,
    pub task: String,
    pub task_title: Option<String>,
    pub task_status: Option<Status>,
    pub depends_on: String,
    pub title: Option<String>,
    pub status: Option<Status>,
}

/// Selects [`Dependency`]s from `l`.
pub(crate) const SELECT_DEPENDENCIES: &str = formatcp!(
    "SELECT l.id, l.kind AS type,
       coalesce({REF}, 'hidden') AS task,
       t.title AS taskTitle, t.status AS taskStatus,
       coalesce((SELECT name || '/' || o.num FROM projects WHERE id = o.project), 'hidden') AS dependsOn, o.title, o.status
     FROM links l LEFT JOIN tasks t ON t.id = l.task AND (:scope IS NULL OR t.project IN {SCOPE})
                  LEFT JOIN tasks o ON o.id = l.target AND (:scope IS NULL OR o.project IN {SCOPE})"
);

/// A task's links to other tasks, and theirs to it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListDependencies {
    task_id: TaskKey,
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyList {
    pub dependencies: Vec<Dependency>,
    pub next_cursor: Option<String>,
}

impl Operation for ListDependencies {
    const SPEC: Spec = Spec::new(
        "list_dependencies",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/tasks/{taskId}/dependencies"),
    );
    type Output = DependencyList;

    async fn run(&self, call: &Call) -> Result<DependencyList> {
        let list = call.sql(formatcp!(
            "{SELECT_DEPENDENCIES} WHERE l.id IN (
               SELECT id FROM (SELECT id FROM links WHERE task = {TASK} UNION ALL SELECT id FROM links WHERE target = {TASK})
               WHERE +id > coalesce(:after, 0) ORDER BY +id LIMIT :limit OFFSET :offset)
             ORDER BY l.id"
        ));
        let [rows] = self.task_id.read(call, self.project_id.as_deref(), [self.page.bind(list)?]).await?;
        let (dependencies, next_cursor) = self.page.of(&rows)?;
        Ok(DependencyList { dependencies, next_cursor })
    }
}
