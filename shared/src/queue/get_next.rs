use std::time::Duration;

use futures::StreamExt;
use futures::future::{self, Either};
use futures::stream::BoxStream;

use super::claim::{self, CLAIM, Claimed, PICK, Want};
use super::idle::NEXT_DUE;
use super::{Brief, Claimant};
use crate::catalog::prelude::*;
use crate::db::Mode;

/// Claim the next ready task under a lease, and get its brief: all that is needed to do it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetNextTask {
    #[serde(flatten)]
    want: Want,
    /// Leave out unless reconnecting: the same name resumes its lease
    #[schemars(length(max = 100))]
    agent_name: Option<String>,
    #[schemars(range(max = 45))]
    wait_seconds: Option<u32>,
}

impl Operation for GetNextTask {
    const SPEC: Spec = Spec::new("get_next_task", Effect::Advance, Role::Worker, (Method::POST, "/claims"))
        .listed(&[Main, Worker, TaskDriver]);
    type Output = Brief;

    async fn run(&self, call: &Call) -> Result<Brief> {
        claim_next(
            call,
            &self.want,
            self.agent_name.as_deref(),
            Duration::from_secs(self.wait_seconds.unwrap_or(0).into()),
        )
        .await
    }
}

pub(super) async fn claim_next(
    call: &Call,
    want: &Want,
    agent: Option<&str>,
    patience: Duration,
) -> Result<Brief> {
    let project = call.project(want.project_id.as_deref()).await?.id;
    let claimant = Claimant::agent(&call.app, agent);
    let params = || want.bind(call, project, claimant.agent.as_ref()).bind(":new_secret", &claimant.secret);
    // Listening starts before the first try, so that no change can slip between them.
    let mut wait = (!patience.is_zero())
        .then(|| Wait { wakeups: call.app.ports.wakeups.listen(), until: call.now() + patience });
    loop {
        let params = params();
        let results = call.run(Mode::Write, CLAIM.map(|text| params.with_sql(text)).into()).await?;
        let idle =
            match claim::outcome(call, &results)?.ok_or_else(|| Error::internal("a claim gave no answer"))? {
                Claimed::Task(brief) => {
                    call.app.ports.wakeups.notify();
                    return Ok(*brief);
                }
                Claimed::Nothing(idle) => idle,
            };
        idle.check_filters()?;
        match wait.as_mut().filter(|_| !idle.is_closed()) {
            Some(wait) => {
                if !wait.for_a_chance(call, &params, idle.next_due).await? {
                    return Err(idle.error());
                }
            }
            None => return Err(idle.error()),
        }
    }
}

struct Wait {
    wakeups: BoxStream<'static, ()>,
    until: Timestamp,
}

impl Wait {
    /// Returns when a claim may succeed, or false when time is up. It only reads, so waiters never hold up writers.
    async fn for_a_chance(
        &mut self,
        call: &Call,
        params: &Statement,
        mut next_due: Option<Timestamp>,
    ) -> Result<bool> {
        #[derive(Deserialize)]
        struct Look {
            ready: bool,
            next_due: Option<Timestamp>,
        }
        while call.now() < self.until {
            let pause = call
                .app
                .ports
                .clock
                .sleep(next_due.map_or(self.until, |due| due.min(self.until)).since(call.now()));
            let woken = future::select(self.wakeups.next(), pause).await;
            // Wake-ups come at least every second and a half, so a revocation ends the wait in time.
            call.confirm_caller().await?;
            match woken {
                Either::Left((Some(()), _)) => {}
                Either::Left((None, _)) => break,
                // Either something is due, or this last try brings the counts up to date.
                Either::Right(_) => return Ok(true),
            }
            let look = params.with_sql(formatcp!(
                "SELECT {PICK} IS NOT NULL AS ready, {NEXT_DUE} AS next_due FROM {} w",
                Want::ROW
            ));
            let look: Look = call.read([look.bind(":now", call.now())]).await?[0].one()?;
            if look.ready {
                return Ok(true);
            }
            next_due = look.next_due;
        }
        Ok(false)
    }
}
