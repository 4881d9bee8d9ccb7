use std::time::Duration;

use super::{Ending, LEASE, Report, Reported};
use crate::catalog::prelude::*;

/// Hand a claimed task back without spending an attempt.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseTask {
    #[serde(flatten)]
    report: Report,
    reason: Option<String>,
    /// Progress, for whoever is next
    checkpoint: Option<Json>,
    /// Keep it out of the queue for this long
    #[schemars(range(min = 1, max = 2_592_000), extend("x-rare" = true))]
    delay_seconds: Option<u64>,
}

pub(super) const SAVE_CHECKPOINT: &str = "ON CONFLICT DO UPDATE SET checkpoint = excluded.checkpoint";

impl Operation for ReleaseTask {
    const SPEC: Spec = Spec::new("release_task", Effect::Advance, Role::Worker, (Method::POST, "/releases"))
        .listed(&[Main, Worker]);
    type Output = Reported;

    async fn run(&self, call: &Call) -> Result<Reported> {
        const SAVE: &str = formatcp!(
            "INSERT INTO task_outcomes (task, checkpoint) SELECT task, :checkpoint FROM leases WHERE changes() AND id = {LEASE}
             {SAVE_CHECKPOINT}"
        );
        let not_before = self.delay_seconds.map(|seconds| call.now() + Duration::from_secs(seconds));
        let details = |end: Statement| {
            end.bind(":note", &self.reason)
                .bind(":not_before", not_before)
                .bind_json(":checkpoint", &self.checkpoint)
        };
        self.report.end(call, Ending::Released, details, self.checkpoint.as_ref().map(|_| SAVE)).await
    }
}
