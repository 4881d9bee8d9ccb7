//! Tokens that are good for one lease, for the program that does the work.

use super::credential::{Kind, NewCredential};
use super::secret::{Purpose, Secret};
use crate::catalog::prelude::*;
use crate::projects::ProjectId;
use crate::queue::LeaseId;

/// Make a token that can only read, comment on and report on one task that you hold. It ends with the lease.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateLeaseToken {
    lease_id: LeaseId,
}

#[derive(Serialize, JsonSchema)]
pub struct LeaseToken {
    token: String,
}

impl Operation for CreateLeaseToken {
    const SPEC: Spec =
        Spec::new("create_lease_token", Effect::Advance, Role::Worker, (Method::POST, "/lease-tokens"));
    type Output = LeaseToken;

    async fn run(&self, call: &Call) -> Result<LeaseToken> {
        let held = call.sql(formatcp!(
            "SELECT project FROM leases
             WHERE id = :lease AND secret = :secret AND actor = :actor AND outcome IS NULL
               AND coalesce(expires_at > :now, 1) AND (:scope IS NULL OR project IN {SCOPE})"
        ));
        let [held] = call
            .read([held.bind(":lease", self.lease_id.row).bind(":secret", &self.lease_id.secret)])
            .await?;
        let project = (held.scalar::<Option<ProjectId>>()?)
            .ok_or_else(|| Code::LeaseLost.because("That lease has ended, or is not yours."))?;
        let token = NewCredential {
            role: Some(Role::Worker),
            projects: Some(&[project]),
            parent: call.caller.credential,
            lease: Some(self.lease_id.row),
            ..NewCredential::new(Kind::Lease, &call.caller.name)
        };
        let secret = Secret::new(&call.app, Purpose::Access);
        call.app.write(token.store(&call.app, &secret)).await?;
        Ok(LeaseToken { token: secret.text })
    }
}
