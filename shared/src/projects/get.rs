use super::{Project, ProjectReply};
use crate::catalog::prelude::*;
use crate::limits;

/// Get a project's instructions, rules and settings.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProject {
    project_id: Option<String>,
    /// Cut nothing short
    #[serde(default)]
    full: bool,
}

impl Operation for GetProject {
    const SPEC: Spec =
        Spec::new("get_project", Effect::Read, Role::ReadOnly, (Method::GET, "/projects/{projectId}"))
            .listed(&[Main, TaskDriver]);
    type Output = ProjectReply;

    async fn run(&self, call: &Call) -> Result<ProjectReply> {
        let room = if self.full { usize::MAX } else { limits::REPLY_ROOM };
        Ok(ProjectReply::within(room, Project::load(call, self.project_id.as_deref()).await?))
    }
}
