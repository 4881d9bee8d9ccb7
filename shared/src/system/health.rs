use crate::catalog::prelude::*;

/// Check that the server and its database answer.
#[derive(Deserialize, JsonSchema)]
pub struct HealthCheck {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerHealth {
    /// Always `healthy`: a server that is not answers UNAVAILABLE.
    status: &'static str,
    version: &'static str,
    schema_version: u64,
    time: Timestamp,
}

impl Operation for HealthCheck {
    const SPEC: Spec = Spec::new("health_check", Effect::Read, Role::ReadOnly, (Method::GET, "/health"))
        .listed(&[TaskDriver]);
    type Output = ServerHealth;

    async fn run(&self, call: &Call) -> Result<ServerHealth> {
        let [version] = call.read([call.sql("SELECT max(version) FROM migrations")]).await?;
        Ok(ServerHealth {
            status: "healthy",
            version: env!("CARGO_PKG_VERSION"),
            schema_version: version.scalar()?,
            time: call.now(),
        })
    }
}
