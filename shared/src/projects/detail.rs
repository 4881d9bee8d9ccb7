use const_format::concatcp;

use super::{Project, ProjectReply, ProjectView};
use crate::activity::{Event, SELECT_EVENTS, events_sql};
use crate::catalog::prelude::*;
use crate::links::{
    Attachment, Comment, Dependency, SELECT_ATTACHMENTS, SELECT_COMMENTS, SELECT_DEPENDENCIES,
};
use crate::tasks::{self, Budget, TaskView};
use crate::workflow::Workflow;

/// A whole board, a page of tasks at a time, with their comments, dependencies, attachments and audit.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProjectDetail {
    project_id: Option<String>,
    /// Tasks on a page (default 8, with long texts cut short)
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
    tasks: Option<Vec<TaskView>>,
    /// This and the next three lists are about the page's tasks, and hold at most 1,000 rows each.
    comments: Option<Vec<Comment>>,
    dependencies: Option<Vec<Dependency>>,
    attachments: Option<Vec<Attachment>>,
    audit: Option<Vec<Event>>,
    next_cursor: Option<String>,
    /// What was cut short, and how to get it.
    cut: Option<Vec<String>>,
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
        let page = Page { limit: self.limit.or(Some(8)), cursor: self.cursor.clone(), offset: None };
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
        let mut detail = ProjectDetail {
            next_cursor: page.cursor_after(&rows, &mut tasks),
            workflow: project.workflow.clone(),
            project: ProjectReply::within(if self.limit.is_some() { usize::MAX } else { 2000 }, project)
                .project,
            tasks: Some(tasks),
            comments: Some(comments.all()?),
            dependencies: Some(dependencies.all()?),
            attachments: Some(attachments.all()?),
            audit: Some(audit.all()?),
            cut: None,
        };
        if self.limit.is_none() {
            detail.fit();
        }
        Ok(detail)
    }
}

impl ProjectDetail {
    fn fit(&mut self) {
        let how = || "give limit to get a page whole".to_owned();
        let mut budget = Budget::new(8000);
        for task in self.tasks.iter_mut().flatten() {
            let mut own = Budget::new(500);
            task.fit(&mut own);
            own.cuts().iter().for_each(|_| budget.note(how()));
        }
        self.audit.iter_mut().flatten().for_each(Event::shorten);
        budget.list(&mut self.comments, true, 3000, how);
        budget.list(&mut self.dependencies, true, 2000, how);
        budget.list(&mut self.attachments, true, 2000, how);
        budget.list(&mut self.audit, true, 8000, how);
        self.cut = budget.cuts();
    }
}
