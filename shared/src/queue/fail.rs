use super::{Ending, Report, Reported};
use crate::catalog::prelude::*;

/// Report that a claimed task failed. It is queued again while it has attempts left.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailTask {
    #[serde(flatten)]
    report: Report,
    error: String,
    /// false fails it for good
    can_retry: Option<bool>,
}

impl Operation for FailTask {
    const SPEC: Spec = Spec::new("fail_task", Effect::Advance, Role::Worker, (Method::POST, "/failures"))
        .listed(&[Main, Worker, TaskDriver]);
    type Output = Reported;

    async fn run(&self, call: &Call) -> Result<Reported> {
        let details =
            |end: Statement| end.bind(":note", &self.error).bind(":final", self.can_retry == Some(false));
        self.report.end(call, Ending::Failed, details, None).await
    }
}
