use super::{SELECT_TASK_TYPES, TaskType};
use crate::catalog::prelude::*;

/// List a project's task types.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTaskTypes {
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskTypeList {
    pub task_types: Vec<TaskType>,
    pub next_cursor: Option<String>,
}

impl Operation for ListTaskTypes {
    const SPEC: Spec = Spec::new(
        "list_task_types",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/types"),
    )
    .listed(&[TaskDriver]);
    type Output = TaskTypeList;

    async fn run(&self, call: &Call) -> Result<TaskTypeList> {
        let project = call.project(self.project_id.as_deref()).await?;
        let list = call.sql(formatcp!(
            "{SELECT_TASK_TYPES} WHERE y.project = :project AND y.id > coalesce(:after, 0)
             ORDER BY y.id LIMIT :limit OFFSET :offset"
        ));
        let [rows] = call.read([self.page.bind(list)?.bind(":project", project.id)]).await?;
        let mut task_types: Vec<TaskType> = rows.all()?;
        task_types.iter_mut().for_each(|task_type| self.page.shorten(&mut task_type.template));
        Ok(TaskTypeList { next_cursor: self.page.cursor_after(&rows, &mut task_types), task_types })
    }
}
