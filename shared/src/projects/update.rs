use super::{Config, Project, ProjectReply, ProjectStatus};
use crate::catalog::prelude::*;
use crate::catalog::{expect_version, patch};
use crate::limits;
use crate::macros::word_enum;

word_enum! {
    enum Field { Title = "title", Description = "description", Instructions = "instructions", Rules = "rules", MaxRunning = "maxRunning" }
}

/// Change a project. Closing it stops new tasks and claims.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateProject {
    project_id: Option<String>,
    #[schemars(length(max = 200), extend("x-rare" = true))]
    title: Option<String>,
    #[schemars(length(max = 4000))]
    description: Option<String>,
    #[schemars(length(max = 12_000))]
    instructions: Option<String>,
    status: Option<ProjectStatus>,
    config: Option<Config>,
    /// Fields to empty
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    clear: Vec<Field>,
    #[schemars(extend("x-rare" = true))]
    expected_version: Option<i64>,
}

impl Operation for UpdateProject {
    const SPEC: Spec =
        Spec::new("update_project", Effect::Destroy, Role::Member, (Method::PATCH, "/projects/{projectId}"))
            .listed(&[TaskDriver]);
    type Output = ProjectReply;

    async fn run(&self, call: &Call) -> Result<ProjectReply> {
        let old = Project::load(call, self.project_id.as_deref()).await?;
        expect_version(self.expected_version, old.version)?;
        let mut new = self.applied_to(old.clone());
        old.review().check_change(new.review(), &call.caller)?;
        new.require_room_for(new.review())?;

        let event = NewEvent::new(EventKind::ProjectUpdated).changes(&old.view(), &new.clone().view());
        if event.has_changes() {
            let [guard, update] = new.save(call);
            call.write([guard, update, event.log(call, Some(new.id))]).await?;
            (new.version, new.updated_at) = (new.version + 1, call.now());
        }
        Ok(ProjectReply::within(limits::REPLY_ROOM, new))
    }
}

impl UpdateProject {
    fn applied_to(&self, mut project: Project) -> Project {
        let cleared = |field| self.clear.contains(&field);
        patch(&mut project.title, &self.title, cleared(Field::Title));
        patch(&mut project.description, &self.description, cleared(Field::Description));
        patch(&mut project.instructions, &self.instructions, cleared(Field::Instructions));
        patch(&mut project.rules, &None, cleared(Field::Rules));
        patch(&mut project.config.max_running, &None, cleared(Field::MaxRunning));
        project.config = self.config.clone().unwrap_or_default().over(&project.config);
        project.closed = self.status.map_or(project.closed, |status| status == ProjectStatus::Closed);
        project
    }
}
