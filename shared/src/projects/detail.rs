use const_format::concatcp;

use super::{Project, ProjectView};
use crate::activity::{Event, SELECT_EVENTS, events_sql};
use crate::catalog::prelude::*;
use crate::links::{
    Attachment, Comment, Dependency, SELECT_ATTACHMENTS, SELECT_COMMENTS, SELECT_DEPENDENCIES,
};
use crate::tasks::{self, TaskView};
use crate::workflow::Workflow;

/// A whole board, a page of tasks at a time, with their comments, dependencies, attachments and audit.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProjectDetail {
    project_id: Option<String>,
    /// Tasks on a page (default 20)
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectDetail {
    project: ProjectView,
    workflow: Workflow,
    tasks: Vec<TaskView>,
    /// This and the next three lists are about the page's tasks, and hold at most 1,000 rows each.
    comments: Vec<Comment>,
    dependencies: Vec<Dependency>,
    attachments: Vec<Attachment>,
    audit: Vec<Event>,
    next_cursor: Option<String>,
}

const NUMBERED: &str = "
    FROM refs r CROSS JOIN tasks t ON t.id = r.task
    WHERE r.project = :project AND r.num > coalesce(:after, 0)
      AND t.project = r.project AND t.num = r.num AND t.deleted_at IS NULL
    ORDER BY r.num";
const ON_PAGE: &str = formatcp!("IN (SELECT t.id {NUMBERED} LIMIT :limit - 1)");

impl Operation for GetProjectDetail {
    const SPEC: Spec = Spec::new(
        "get_project_detail",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/detail"),
    );
    type Output = ProjectDetail;

    async fn run(&self, call: &Call) -> Result<ProjectDetail> {
        let id = call.project(self.project_id.as_deref()).await?.id;
        let page = Page { limit: self.limit.or(Some(20)), cursor: self.cursor.clone(), offset: None };
        let tasks = events_sql(
            call,
            formatcp!("SELECT t.num AS position, {} {NUMBERED} LIMIT :limit", tasks::EVERYTHING),
        );
        let tasks = page.bind(tasks::view_sql(call, tasks))?.bind(":project", id);
        let [comments, dependencies, attachments, audit] = [
            concatcp!(SELECT_COMMENTS, " WHERE c.task ", ON_PAGE, " ORDER BY c.id LIMIT 1000"),
            concatcp!(SELECT_DEPENDENCIES, " WHERE l.task ", ON_PAGE, " ORDER BY l.id LIMIT 1000"),
            concatcp!(SELECT_ATTACHMENTS, " WHERE a.task ", ON_PAGE, " ORDER BY a.id LIMIT 1000"),
            concatcp!(SELECT_EVENTS, " AND e.task ", ON_PAGE, " ORDER BY e.id LIMIT 1000"),
        ]
        .map(|text| tasks.with_sql(text));
        let [project, rows, comments, dependencies, attachments, audit] =
            call.read([Project::select(call, id), tasks, comments, dependencies, attachments, audit]).await?;

        let project: Project = project.one()?;
        let mut tasks = TaskView::all(call, &rows)?;
        Ok(ProjectDetail {
            next_cursor: page.cursor_after(&rows, &mut tasks),
            workflow: project.workflow.clone(),
            project: project.view(),
            tasks,
            comments: comments.all()?,
            dependencies: dependencies.all()?,
            attachments: attachments.all()?,
            audit: audit.all()?,
        })
    }
}
