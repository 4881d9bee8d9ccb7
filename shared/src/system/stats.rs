use crate::catalog::prelude::*;
use crate::projects::Counts;

/// Counts for the whole server.
#[derive(Deserialize, JsonSchema)]
pub struct GetServerStats {}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerStats {
    active_projects: u64,
    closed_projects: u64,
    actors: u64,
    active_leases: u64,
    events: u64,
    #[serde(default)]
    tasks: Counts,
}

impl Operation for GetServerStats {
    const SPEC: Spec =
        Spec::new("get_server_stats", Effect::Read, Role::Admin, (Method::GET, "/stats")).server_wide();
    type Output = ServerStats;

    async fn run(&self, call: &Call) -> Result<ServerStats> {
        let server = call.sql(
            "SELECT (SELECT count(*) FROM projects WHERE NOT closed) AS activeProjects,
               (SELECT count(*) FROM projects WHERE closed) AS closedProjects, (SELECT count(*) FROM actors WHERE active) AS actors,
               (SELECT count(*) FROM leases WHERE outcome IS NULL AND expires_at > :now) AS activeLeases,
               (SELECT coalesce(max(id), 0) FROM events) AS events",
        );
        let [server, tasks] = call.read([server, call.sql(Counts::SELECT)]).await?;
        Ok(ServerStats { tasks: tasks.one()?, ..server.one()? })
    }
}
