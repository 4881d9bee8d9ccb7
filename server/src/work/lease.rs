//! Keeping a lease, and noticing when it has ended.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use taskyard_core::{Code, Error, Result, Timestamp};
use tokio::time::{Instant, sleep};

use super::Runner;
use crate::client::{Client, Credential};

/// How often the lease is looked at. Looking is a read, and leaves no trace in the task's history as renewing does.
const GLANCE: Duration = Duration::from_secs(4);
const LONGEST_UNRENEWED: Duration = Duration::from_secs(5 * 60);

pub(super) struct Lease<'a> {
    runner: &'a Runner,
    pub id: &'a str,
    pub token: String,
    /// Calls as the command can.
    holder: Client,
}

impl<'a> Lease<'a> {
    pub async fn open(runner: &'a Runner, id: &'a str) -> Result<Self> {
        let answer = runner.call("create_lease_token", json!({ "leaseId": id })).await?;
        let token = answer["token"].as_str().unwrap_or_default().to_owned();
        Ok(Self { runner, id, holder: runner.client.showing(Credential::Key(token.clone())), token })
    }

    /// Returns only when the server says that the lease is no longer ours.
    pub async fn keep(&self, expires_at: &Value) -> Error {
        let mut renewal = renewal_for(expires_at);
        loop {
            sleep(GLANCE).await;
            if Instant::now() >= renewal || !self.looks_live().await {
                match self.renew().await {
                    Ok(renewed) => renewal = renewal_for(&renewed["leaseExpiresAt"]),
                    Err(error) if error.code == Code::ExecutionFailed => {}
                    Err(error) => return error,
                }
            }
        }
    }

    /// Why the lease has ended, if it has.
    pub async fn end(&self) -> Option<Error> {
        if self.looks_live().await { None } else { self.renew().await.err() }
    }

    async fn looks_live(&self) -> bool {
        let me = tokio::time::timeout(GLANCE, self.holder.call("whoami", json!({}))).await;
        me.is_ok_and(|me| me.is_ok_and(|me| me["leases"][0]["leaseId"] == self.id))
    }

    async fn renew(&self) -> Result<Value> {
        self.runner.call("extend_task_lease", json!({ "leaseId": self.id })).await
    }
}

/// A quarter of the way, which leaves room for an outage and for clocks that disagree.
fn renewal_for(expires_at: &Value) -> Instant {
    let expires_at = serde_json::from_value::<Timestamp>(expires_at.clone()).map(Timestamp::to_datetime);
    let left = expires_at.ok().and_then(|at| SystemTime::from(at).duration_since(SystemTime::now()).ok());
    Instant::now() + LONGEST_UNRENEWED.min(left.unwrap_or_default() / 4)
}
