use super::{Project, ProjectReply};
use crate::catalog::prelude::*;

/// Get a project's instructions, rules and settings.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProject {
    project_id: Option<String>,
}

impl Operation for GetProject {
    const SPEC: Spec =
        Spec::new("get_project", Effect::Read, Role::ReadOnly, (Method::GET, "/projects/{projectId}"))
            .listed(&[Main, TaskDriver]);
    type Output = ProjectReply;

    async fn run(&self, call: &Call) -> Result<ProjectReply> {
        Ok(ProjectReply { project: Project::load(call, self.project_id.as_deref()).await?.view() })
    }
}
