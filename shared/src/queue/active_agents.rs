use crate::catalog::prelude::*;
use crate::tasks::REF;

/// The agents that hold a lease now, with their tasks.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListActiveAgents {
    project_id: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActiveAgents {
    pub agents: Vec<ActiveAgent>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActiveAgent {
    pub agent_name: String,
    pub actor: String,
    pub task_id: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub title: String,
    /// work or review
    pub purpose: String,
    pub started_at: Timestamp,
    pub lease_expires_at: Timestamp,
}

impl Operation for ListActiveAgents {
    const SPEC: Spec =
        Spec::new("list_active_agents", Effect::Read, Role::ReadOnly, (Method::GET, "/agents"))
            .listed(&[TaskDriver]);
    type Output = ActiveAgents;

    async fn run(&self, call: &Call) -> Result<ActiveAgents> {
        let project = call.named_project(self.project_id.as_deref()).await?;
        let list = call.sql(formatcp!(
            "SELECT l.id, l.agent AS agentName, (SELECT name FROM actors WHERE id = l.actor) AS actor, t.uuid AS taskId,
               {REF} AS ref, t.title, l.purpose, l.started_at AS startedAt, l.expires_at AS leaseExpiresAt
             FROM leases l INDEXED BY leases_by_expiry CROSS JOIN tasks t ON t.id = l.task
             WHERE l.outcome IS NULL AND l.expires_at > :now AND l.project = coalesce(:project, l.project)
               AND (:scope IS NULL OR l.project IN {SCOPE}) AND l.id > coalesce(:after, 0)
             ORDER BY l.id LIMIT :limit OFFSET :offset"
        ));
        let [rows] =
            call.read([self.page.bind(list)?.bind(":project", project.map(|project| project.id))]).await?;
        let (agents, next_cursor) = self.page.of(&rows)?;
        Ok(ActiveAgents { agents, next_cursor })
    }
}
