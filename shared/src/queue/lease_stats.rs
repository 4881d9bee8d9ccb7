use crate::catalog::prelude::*;
use crate::projects::Counts;

/// Counts of a project's leases and tasks.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetLeaseStats {
    project_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LeaseStats {
    active_leases: u64,
    /// Past their time, and not yet recovered by a claim or the reaper.
    expired_leases: u64,
    next_expiry: Option<Timestamp>,
    #[serde(default)]
    tasks: Counts,
}

impl Operation for GetLeaseStats {
    const SPEC: Spec = Spec::new(
        "get_lease_stats",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/leases"),
    )
    .listed(&[TaskDriver]);
    type Output = LeaseStats;

    async fn run(&self, call: &Call) -> Result<LeaseStats> {
        let project = call.project(self.project_id.as_deref()).await?;
        let queries = [
            "SELECT count(*) - count(iif(expires_at <= :now, 1, NULL)) AS activeLeases,
               count(iif(expires_at <= :now, 1, NULL)) AS expiredLeases, min(iif(expires_at > :now, expires_at, NULL)) AS nextExpiry
             FROM leases WHERE project = :project AND outcome IS NULL",
            formatcp!("{} AND project = :project", Counts::SELECT),
        ];
        let [leases, tasks] =
            call.read(queries.map(|text| call.sql(text).bind(":project", project.id))).await?;
        Ok(LeaseStats { tasks: tasks.one()?, ..leases.one()? })
    }
}
