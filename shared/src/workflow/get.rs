use super::Workflow;
use crate::catalog::prelude::*;
use crate::projects::Project;

/// A project's columns, transitions, and what each column means to the queue.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetWorkflow {
    project_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct WorkflowReply {
    pub workflow: Workflow,
}

impl Operation for GetWorkflow {
    const SPEC: Spec = Spec::new(
        "get_workflow",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/workflow"),
    );
    type Output = WorkflowReply;

    async fn run(&self, call: &Call) -> Result<WorkflowReply> {
        Ok(WorkflowReply { workflow: Project::load(call, self.project_id.as_deref()).await?.workflow })
    }
}
