//! The last pass of an import: give tasks their links, settle their readiness, and let them be claimed.

use serde_json::json;

use super::arrange::refuse_cycles;
use super::existing::KNOWN_TASK;
use super::{LinkRecord, TaskRecord};
use crate::catalog::prelude::*;
use crate::limits;
use crate::links::cycles;
use crate::tasks::TaskId;

/// Link and release tasks that import_tasks held, once all of their file is in. Those already linked are skipped.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LinkImportedTasks {
    project_id: String,
    /// Parents first
    #[schemars(length(min = 1, max = limits::TASKS_PER_CALL))]
    tasks: Vec<TaskLinks>,
}

#[derive(Deserialize, JsonSchema)]
struct TaskLinks {
    key: String,
    #[serde(default)]
    links: Vec<LinkRecord>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Linked {
    /// The keys of the tasks with a link to a task that the server does not have. That link is left out.
    pub incomplete: Vec<String>,
}

/// Joins each task of the call that is still unlinked, as `t`.
const UNLINKED: &str = "
    json_each(:keys) k CROSS JOIN imported i ON i.project = :project AND i.key = k.value AND i.unlinked
    CROSS JOIN tasks t ON t.id = i.task";

/// Joins each link that is still to be written, as `j.value`, and its target, as `o`.
const LINKS: &str = formatcp!(
    "json_each(:links) j CROSS JOIN imported i ON i.project = :project AND i.key = j.value ->> 0 AND i.unlinked
     CROSS JOIN json_each(j.value, '$[1]') k
     LEFT JOIN tasks o ON o.id = coalesce({KNOWN_TASK}, (SELECT id FROM tasks WHERE uuid = k.value))"
);

/// Of earlier calls' tasks too, since this call's links may complete a cycle through any of them.
const ADOPTERS: &str = "
    SELECT DISTINCT t.parent FROM imported i INDEXED BY adopted_imports CROSS JOIN tasks t ON t.id = i.task
    WHERE i.project = :project AND i.adopted AND t.parent IS NOT NULL";

const INCOMPLETE: &str = formatcp!("SELECT DISTINCT i.key FROM {LINKS} WHERE o.id IS NULL");

const LINK: &str = formatcp!(
    "INSERT OR IGNORE INTO links (task, target, kind, unmet, created_by, created_at)
     SELECT i.task, o.id, j.value ->> 2, j.value ->> 2 = 'depends_on' AND o.kind <> 'completed',
       (SELECT id FROM actors WHERE name = j.value ->> 3), coalesce(j.value ->> 4, :now)
     FROM {LINKS} WHERE o.id IS NOT NULL"
);

/// Settling happens under the hold and at each task's own time, so it logs nothing and completes no parent.
const RELEASE: [&str; 5] = [
    formatcp!("INSERT INTO gate SELECT t.id, t.updated_at FROM {UNLINKED}"),
    formatcp!("INSERT INTO settle_ancestor SELECT t.id, t.updated_at FROM {UNLINKED}"),
    formatcp!(
        "WITH released AS MATERIALIZED (SELECT t.id, i.hold FROM {UNLINKED} WHERE t.hold = 'importing')
         UPDATE tasks SET hold = (SELECT hold FROM released WHERE id = tasks.id) WHERE id IN (SELECT id FROM released)"
    ),
    formatcp!("INSERT INTO settle SELECT t.id, :now FROM {UNLINKED} WHERE i.adopted"),
    "UPDATE imported SET unlinked = 0, hold = NULL WHERE project = :project AND key IN (SELECT value FROM json_each(:keys))",
];

impl Operation for LinkImportedTasks {
    const SPEC: Spec = Spec::new(
        "link_imported_tasks",
        Effect::Advance,
        Role::Admin,
        (Method::POST, "/projects/{projectId}/import/links"),
    )
    .server_wide();
    type Output = Linked;

    async fn run(&self, call: &Call) -> Result<Linked> {
        let record = |task: &TaskLinks| TaskRecord {
            key: task.key.clone(),
            links: task.links.clone(),
            ..TaskRecord::default()
        };
        refuse_cycles(&self.tasks.iter().map(record).collect::<Vec<_>>())?;
        let project = call.project(Some(&self.project_id)).await?;
        let keys: Vec<_> = self.tasks.iter().map(|task| &task.key).collect();
        let links = self.tasks.iter().flat_map(|task| {
            task.links.iter().map(|link| {
                json!([
                    task.key,
                    link.target,
                    link.kind,
                    link.created_by,
                    link.created_at.map(Timestamp::millis)
                ])
            })
        });
        let adopters = call.sql(ADOPTERS);
        let adopters = adopters.bind(":project", project.id).bind_json(":keys", &keys);
        let incomplete = adopters.with_sql(INCOMPLETE).bind_json(":links", &links.collect::<Vec<_>>());
        let mut statements = vec![incomplete.clone(), incomplete.with_sql(LINK)];
        let release = RELEASE.map(|text| adopters.with_sql(text));

        // The dry run found no cycle through a new subtask's older parent, but links may have been added since.
        let [adopters] = call.read([adopters]).await?;
        statements.push(cycles::guard(call, &adopters.column::<TaskId>()?, None));
        statements.extend(release);
        match call.commit(statements).await {
            Ok(results) => {
                Ok(Linked { incomplete: results.into_iter().next().unwrap_or_default().column()? })
            }
            Err(error) => Err(cycles::explain(call, error, Vec::new()).await),
        }
    }
}
