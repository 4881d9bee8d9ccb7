use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Map;

use super::Project;
use crate::catalog::prelude::*;
use crate::tasks::Status;

/// A project's task counts by status and by board column.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProjectStats {
    project_id: Option<String>,
    /// Also give daily throughput, cycle time and failures for this many days
    #[schemars(range(min = 1, max = 90), extend("x-rare" = true))]
    days: Option<u32>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectStats {
    pub project: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// Tasks in each column, in the board's order.
    pub states: Map<String, serde_json::Value>,
    /// UTC days on which something happened, read from the project's latest 100,000 events.
    pub days: Option<Vec<Day>>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counts {
    pub total: u64,
    pub queued: u64,
    pub blocked: u64,
    pub running: u64,
    pub waiting: u64,
    pub review: u64,
    pub completed: u64,
    pub failed: u64,
    pub cancelled: u64,
}

impl Counts {
    /// Selects one row of counts. It ends in a WHERE clause on `task_counts` that takes more `AND`s.
    pub(crate) const SELECT: &str = "
        SELECT sum(n) AS total, sum(n * (status = 'queued')) AS queued, sum(n * (status = 'blocked')) AS blocked,
          sum(n * (status = 'running')) AS running, sum(n * (status = 'waiting')) AS waiting,
          sum(n * (status = 'review')) AS review, sum(n * (status = 'completed')) AS completed,
          sum(n * (status = 'failed')) AS failed, sum(n * (status = 'cancelled')) AS cancelled
        FROM task_counts WHERE status <> 'deleted'";
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Day {
    pub day: String,
    pub created: u64,
    pub completed: u64,
    /// Attempts that failed or expired.
    pub failures: u64,
    /// The mean time from first claim to completion.
    pub cycle_seconds: Option<u64>,
}

const DAYS: &str = "
    SELECT date(at / 86400000 * 86400, 'unixepoch') AS day,
      sum(kind = 'task_created') AS created, sum(kind = 'task_completed') AS completed,
      sum(kind = 'attempt_failed' OR kind = 'lease_expired' OR kind = 'task_failed') AS failures,
      CAST(avg(iif(kind = 'task_completed', (SELECT max(at - started_at, 0) FROM tasks WHERE id = task), NULL)) / 1000 AS INTEGER)
        AS cycleSeconds
    FROM (SELECT at, kind, task FROM events WHERE project = :project AND :wanted ORDER BY id DESC LIMIT 100000)
    WHERE at >= :since / 86400000 * 86400000
    GROUP BY at / 86400000";

impl Operation for GetProjectStats {
    const SPEC: Spec = Spec::new(
        "get_project_stats",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/stats"),
    )
    .listed(&[Main, TaskDriver]);
    type Output = ProjectStats;

    async fn run(&self, call: &Call) -> Result<ProjectStats> {
        let id = call.project(self.project_id.as_deref()).await?.id;
        let earlier_days = Duration::from_secs(u64::from(self.days.unwrap_or(1) - 1) * 86_400);
        let query = |text| call.sql(text).bind(":project", id).bind(":deleted", Status::Deleted);
        let [project, counts, states, days] = call
            .read([
                Project::select(call, id),
                query(formatcp!("{} AND project = :project", Counts::SELECT)),
                query(
                    "SELECT json_group_object(state, n) FROM (SELECT state, sum(n) AS n FROM task_counts
                       WHERE project = :project AND status <> :deleted GROUP BY state)",
                ),
                query(DAYS).bind(":wanted", self.days.is_some()).bind(":since", call.now() - earlier_days),
            ])
            .await?;
        let (project, states): (Project, BTreeMap<String, u64>) = (project.one()?, states.scalar()?);
        let in_order = project.workflow.states.into_iter().map(|state| {
            let count = states.get(&state).copied().unwrap_or(0);
            (state, count.into())
        });
        let days = self.days.map(|_| days.all()).transpose()?;
        Ok(ProjectStats { project: project.name, counts: counts.one()?, states: in_order.collect(), days })
    }
}
