use super::recover;
use crate::catalog::prelude::*;

/// Recover a project's lapsed leases now. Claims and the reaper do this by themselves.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CleanupExpiredLeases {
    project_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleanup {
    reclaimed_tasks: usize,
}

impl Operation for CleanupExpiredLeases {
    const SPEC: Spec = Spec::new(
        "cleanup_expired_leases",
        Effect::Advance,
        Role::Worker,
        (Method::POST, "/projects/{projectId}/cleanup"),
    )
    .listed(&[TaskDriver]);
    type Output = Cleanup;

    async fn run(&self, call: &Call) -> Result<Cleanup> {
        let project = call.project(self.project_id.as_deref()).await?;
        let sweep = recover::project(call, project.id);
        let lapsed = sweep.with_sql(
            "SELECT count(*) FROM leases WHERE project = :project AND outcome IS NULL AND expires_at <= :now",
        );
        let [lapsed, _] = call.write([lapsed, sweep]).await?;
        Ok(Cleanup { reclaimed_tasks: lapsed.scalar()? })
    }
}
