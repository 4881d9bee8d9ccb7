//! Reading a project out as records.

use super::tables::{self, Column, fields_sql};
use super::{ProjectRecord, ProjectRecords, TaskRecord};
use crate::catalog::prelude::*;
use crate::projects::Project;

const PAGE_TASKS: u32 = 1000;
const PAGE_BYTES: u32 = 2 << 20;

/// The first part of a lossless export: a project's settings, types and research, and everyone's names.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExportProject {
    project_id: Option<String>,
}

const ACTORS: &str = "
    SELECT a.name, a.kind, (SELECT name FROM actors WHERE id = a.owner) AS owner FROM actors a
    WHERE a.id IN (
      WITH involved (id) AS (
        SELECT actor FROM events WHERE project = :project AND task IS NOT NULL
        UNION SELECT updated_by FROM research WHERE project = :project
        UNION SELECT value FROM tasks t, json_each(json_array(t.assignee, t.worker, t.created_by)) WHERE t.project = :project
        UNION SELECT e.actor FROM tasks t CROSS JOIN events e ON e.task = t.id WHERE t.project = :project AND e.project <> :project
        UNION SELECT c.author FROM tasks t CROSS JOIN comments c ON c.task = t.id WHERE t.project = :project)
      SELECT id FROM involved UNION SELECT owner FROM involved CROSS JOIN actors USING (id))
    ORDER BY a.name";

const TASK_TYPES: &str = "
    SELECT y.uuid AS id, y.name, y.variables, y.duplicate_handling AS duplicateHandling, y.max_retries AS maxRetries,
      y.lease_minutes AS leaseMinutes,
      (SELECT json_group_array(coalesce(text, '')) FROM (SELECT text FROM templates WHERE task_type = y.id ORDER BY version)) AS templates
    FROM task_types y WHERE y.project = :project ORDER BY y.id";

const RESEARCH: &str = "
    SELECT topic, notes, (SELECT name FROM actors WHERE id = updated_by) AS updatedBy, updated_at AS updatedAt
    FROM research WHERE project = :project ORDER BY id";

impl Operation for ExportProject {
    const SPEC: Spec =
        Spec::new("export_project", Effect::Read, Role::Admin, (Method::GET, "/projects/{projectId}/export"))
            .server_wide();
    type Output = ProjectRecords;

    async fn run(&self, call: &Call) -> Result<ProjectRecords> {
        let id = call.project(self.project_id.as_deref()).await?.id;
        let select = Project::select(call, id);
        let [actors, task_types, research] = [ACTORS, TASK_TYPES, RESEARCH].map(|text| select.with_sql(text));
        let [project, actors, task_types, research] =
            call.read([select, actors, task_types, research]).await?;
        let project: Project = project.one()?;
        let project = ProjectRecord {
            id: Some(project.uuid),
            name: Some(project.name),
            title: project.title,
            description: project.description,
            instructions: project.instructions,
            rules: project.rules,
            config: Some(project.config),
            workflow: Some(project.workflow),
            closed: project.closed,
            created_at: Some(project.created_at),
            updated_at: Some(project.updated_at),
        };
        Ok(ProjectRecords {
            project: Some(project),
            actors: actors.all()?,
            task_types: task_types.all()?,
            research: research.all()?,
        })
    }
}

/// A page of a lossless export: tasks by number, deleted ones too, each with all that belongs to it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExportTasks {
    project_id: Option<String>,
    /// The number of the previous page's last task. The page after the last is empty.
    #[serde(default)]
    after: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ExportedTasks {
    pub tasks: Vec<TaskRecord>,
}

impl Operation for ExportTasks {
    const SPEC: Spec = Spec::new(
        "export_tasks",
        Effect::Read,
        Role::Admin,
        (Method::GET, "/projects/{projectId}/export/tasks"),
    )
    .server_wide();
    type Output = ExportedTasks;

    async fn run(&self, call: &Call) -> Result<ExportedTasks> {
        let project = call.project(self.project_id.as_deref()).await?;
        // Recursion stops at a full page, where a window would first build every record of the thousand.
        let page = call.sql(format!(
            "WITH RECURSIVE page (num, record, tasks, bytes) AS (
               SELECT :after, NULL, 0, 0
               UNION ALL
               SELECT t.num, {record}, page.tasks + 1, page.bytes + coalesce(length(page.record), 0)
               FROM page CROSS JOIN tasks t ON t.id = (
                 SELECT r.task FROM refs r CROSS JOIN tasks here ON here.id = r.task
                 WHERE r.project = :project AND r.num > page.num AND here.project = r.project AND here.num = r.num
                 ORDER BY r.num LIMIT 1)
               LEFT JOIN task_texts x ON x.task = t.id LEFT JOIN task_outcomes o ON o.task = t.id
               WHERE page.tasks < {PAGE_TASKS} AND page.bytes < {PAGE_BYTES})
             SELECT record FROM page WHERE tasks > 0",
            record = record_sql()
        ));
        let [rows] = call.read([page.bind(":project", project.id).bind(":after", self.after)]).await?;
        Ok(ExportedTasks { tasks: rows.column()? })
    }
}

/// SQL for the JSON of the task `t`, whose texts are `x` and whose outcome is `o`.
fn record_sql() -> String {
    let list = |table: &str, fields: String| {
        format!(
            "json((SELECT json_group_array(json_object({fields}))
                   FROM (SELECT * FROM {table} WHERE task = t.id ORDER BY id) c))"
        )
    };
    let of = |columns: &[Column]| fields_sql(columns, "c");
    let link = "'kind', c.kind, 'target', (SELECT uuid FROM tasks WHERE id = c.target),
                'createdBy', (SELECT name FROM actors WHERE id = c.created_by), 'createdAt', c.created_at";
    let confidential = "'confidential', json(iif(c.tells_of IS NULL, 'false', 'true'))";
    format!(
        "json_object('key', t.uuid, 'number', t.num, 'priority', CAST(t.priority AS TEXT), {}, {}, {},
           'parent', (SELECT uuid FROM tasks WHERE id = t.parent),
           'taskType', (SELECT name FROM task_types WHERE id = t.task_type),
           'research', json((SELECT json_group_array(r.topic) FROM research_links l CROSS JOIN research r ON r.id = l.research
                             WHERE l.task = t.id)),
           'links', {}, 'comments', {}, 'attachments', {}, 'questions', {}, 'leases', {}, 'history', {})",
        fields_sql(tables::TASK, "t"),
        fields_sql(tables::TEXTS, "x"),
        fields_sql(tables::OUTCOME, "o"),
        list("links", link.to_owned()),
        list("comments", of(tables::COMMENT)),
        list("attachments", of(tables::ATTACHMENT)),
        list("questions", of(tables::QUESTION)),
        list("leases", of(tables::LEASE)),
        list("events", format!("{}, {confidential}", of(tables::EVENT))),
    )
}
