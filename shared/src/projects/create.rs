use super::{Config, Project, ProjectHandle, ProjectId, ProjectReply, check_slug};
use crate::catalog::prelude::*;
use crate::limits;
use crate::workflow::Workflow;

/// Create a project: a board with its own queue.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateProject {
    /// Letters, digits, - and _
    name: String,
    #[schemars(length(max = 200), extend("x-rare" = true))]
    title: Option<String>,
    #[schemars(length(max = 4000))]
    description: Option<String>,
    /// Goes into every brief
    #[schemars(length(max = 12_000))]
    instructions: Option<String>,
    config: Option<Config>,
    #[schemars(extend("x-rare" = true))]
    workflow: Option<Workflow>,
}

impl Operation for CreateProject {
    const SPEC: Spec = Spec::new("create_project", Effect::Create, Role::Member, (Method::POST, "/projects"))
        .listed(&[Main, TaskDriver])
        .server_wide();
    type Output = ProjectReply;

    async fn run(&self, call: &Call) -> Result<ProjectReply> {
        let project = self.project(call)?;
        let created = call
            .create_known(insert(call, &project), ProjectReply::within(limits::REPLY_ROOM, project))
            .await;
        created.map_err(|error| match error.violates("projects.name") {
            true => Code::Conflict
                .because(format!("A project named {} exists. Use it, or choose another name.", self.name)),
            false => error,
        })
    }
}

impl CreateProject {
    fn project(&self, call: &Call) -> Result<Project> {
        check_slug(&self.name)?;
        let project = Project {
            // The insert allots the real one.
            id: ProjectId(0),
            uuid: call.app.new_uuid(),
            name: self.name.clone(),
            closed: false,
            version: 1,
            config: self.config.clone().unwrap_or_default().over(&Config::DEFAULT),
            created_at: call.now(),
            updated_at: call.now(),
            title: self.title.clone(),
            description: self.description.clone(),
            instructions: self.instructions.clone(),
            rules: None,
            workflow: self.workflow.as_ref().map_or_else(|| Ok(Workflow::default()), Workflow::validated)?,
        };
        project.require_room_for(project.review())?;
        Ok(project)
    }
}

pub(crate) fn insert(call: &Call, project: &Project) -> Vec<Statement> {
    let row = call.sql(
        "INSERT INTO projects (uuid, name, max_retries, lease_minutes, reaper_minutes, retry_delay_seconds, max_running,
           review, home_state, done_state, created_at, updated_at, title, description, instructions, workflow)
         VALUES (:uuid, :name, :max_retries, :lease_minutes, :reaper_minutes, :retry_delay_seconds, :max_running,
           :review, :home_state, :done_state, :now, :now, :title, :description, :instructions, :workflow)
         RETURNING id, uuid, name",
    );
    let event = call.sql(
        "INSERT INTO events (at, kind, actor, project) VALUES (:now, :kind, :actor, last_insert_rowid())",
    );
    let mut statements = vec![project.bind(row), NewEvent::new(EventKind::ProjectCreated).bind(event)];
    statements.extend(project.workflow.compile(&project.uuid));
    statements
}

impl Call {
    /// [`Call::project`] for a write, which may be the first: it then makes the URL's project, or `default`.
    pub(crate) async fn project_to_write(&self, argument: Option<&str>) -> Result<ProjectHandle> {
        match self.project(argument).await {
            Err(error) if error.code == Code::ProjectNotFound && argument.is_none() => {
                self.caller.permit(&CreateProject::SPEC).map_err(|_| error)?;
                let name = self.project.clone().unwrap_or_else(|| "default".to_owned());
                let project = CreateProject { name, ..CreateProject::default() }.project(self)?;
                match self.commit(insert(self, &project)).await {
                    Ok(results) => results[0].one(),
                    Err(raced) if raced.violates("projects.name") => self.project(Some(&project.name)).await,
                    Err(error) => Err(error),
                }
            }
            found => found,
        }
    }
}
