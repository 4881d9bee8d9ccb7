use super::task_type::TaskTypeReply;
use super::{DuplicateHandling, TaskType, TaskTypeId};
use crate::catalog::prelude::*;
use crate::projects::check_slug;

/// Create a {{variable}} template for many tasks of one shape.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateTaskType {
    project_id: Option<String>,
    name: String,
    template: Option<String>,
    /// Variables that every task must give, besides those in the template
    #[serde(default)]
    #[schemars(length(max = 200), inner(length(min = 1, max = 64)), extend("x-rare" = true))]
    variables: Vec<String>,
    duplicate_handling: Option<DuplicateHandling>,
    #[schemars(range(max = 10))]
    max_retries: Option<u32>,
    #[schemars(range(min = 1, max = 1440))]
    lease_duration_minutes: Option<u32>,
}

impl Operation for CreateTaskType {
    const SPEC: Spec = Spec::new(
        "create_task_type",
        Effect::Create,
        Role::Member,
        (Method::POST, "/projects/{projectId}/types"),
    )
    .listed(&[Main, TaskDriver]);
    type Output = TaskTypeReply;

    async fn run(&self, call: &Call) -> Result<TaskTypeReply> {
        check_slug(&self.name)?;
        let project = call.project_to_write(self.project_id.as_deref()).await?;
        let mut task_type = TaskType {
            row_id: TaskTypeId::default(),
            id: call.app.new_uuid(),
            name: self.name.clone(),
            template: self.template.clone(),
            variables: Vec::new(),
            duplicate_handling: self.duplicate_handling.unwrap_or(DuplicateHandling::Allow),
            max_retries: self.max_retries,
            lease_duration_minutes: self.lease_duration_minutes,
            version: 1,
        };
        task_type.declare_variables(&self.variables);
        task_type.check_size()?;

        let mut statements = Vec::from(task_type.save(call, project.id));
        statements.push(
            NewEvent::new(EventKind::TaskTypeCreated).with("name", &self.name).log(call, Some(project.id)),
        );
        let created = call.create_known(statements, TaskTypeReply::of(task_type)).await;
        created.map_err(|error| match error.violates("task_types.name") {
            true => Code::Conflict
                .because(format!("A task type named {} exists. Change it with update_task_type.", self.name)),
            false => error,
        })
    }
}
