//! Claims a task whenever a slot is free.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Map, Value, json};
use taskyard_core::Code;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Runner;
use super::breaker::Breaker;
use super::job::{self, Finished};

const WAIT_SECONDS: u64 = 30;
/// A draining runner must also notice that nothing is left, which ends no wait.
const DRAIN_WAIT_SECONDS: u64 = 2;
/// How long a stop waits for the answer to a claim.
const ANSWER_TIME: Duration = Duration::from_secs(5);

pub(super) struct Dispatcher {
    runner: Arc<Runner>,
    /// The agent names without a task. Claiming by name makes a claim whose answer was lost safe to repeat.
    free: Vec<String>,
    jobs: JoinSet<(String, Result<Finished>)>,
    breaker: Breaker,
}

impl Dispatcher {
    pub fn new(runner: Arc<Runner>) -> Self {
        let unique = Alphanumeric.sample_string(&mut rand::rng(), 6).to_lowercase();
        let name = |slot| format!("{}-{unique}-{slot}", runner.options.name);
        let free = (1..=runner.options.jobs).rev().map(name).collect();
        Self { runner, free, jobs: JoinSet::new(), breaker: Breaker::default() }
    }

    /// However it ends, no command is left running and no lease held.
    pub async fn run(mut self) -> Result<()> {
        let (stop, answer_due) = (self.runner.stop.clone(), Mutex::new(()));
        let stopped = async {
            stop.cancelled().await;
            timeout(ANSWER_TIME, answer_due.lock()).await
        };
        let outcome = tokio::select! {
            biased;
            _ = stopped => None,
            outcome = self.claim_until_drained(&answer_due) => Some(outcome),
        };
        if !matches!(outcome, Some(Ok(()))) {
            stop.cancel();
        }
        while self.jobs.join_next().await.is_some() {}
        // Last, since a claim that was still waiting may have got a task that a job has just released.
        if outcome.is_none() {
            self.release_unanswered_claim().await;
        }
        outcome.unwrap_or(Ok(()))
    }

    /// It holds `answer_due` over each claim that does not wait. Cutting one of those off would not stop the server
    /// from granting it, perhaps only after our last look for leases.
    async fn claim_until_drained(&mut self, answer_due: &Mutex<()>) -> Result<()> {
        let runner = self.runner.clone();
        // A wrong address or project is better told at once than waited out.
        runner.client.call("get_lease_stats", self.project()).await?;
        let mut wait_seconds = 0;
        loop {
            let agent = self.free_slot().await?;
            let mut claim = json!(runner.options.filters);
            (claim["agentName"], claim["waitSeconds"]) = (json!(agent), json!(wait_seconds));
            let due = if wait_seconds == 0 { Some(answer_due.lock().await) } else { None };
            let answer = runner.call("get_next_task", claim).await;
            drop(due);
            wait_seconds = match answer {
                Ok(brief) => {
                    self.free.pop();
                    let runner = runner.clone();
                    self.jobs.spawn(async move { (agent, job::run(&runner, brief).await) });
                    0
                }
                Err(idle) if idle.code == Code::NoTasksAvailable => match self.idle(&idle.details).await? {
                    Some(seconds) => seconds,
                    None => return Ok(()),
                },
                Err(error) => return Err(error.into()),
            };
        }
    }

    /// After a run of failures, waits for all jobs and then for a pause, so that one task probes alone.
    async fn free_slot(&mut self) -> Result<String> {
        while let Some(joined) = self.jobs.try_join_next() {
            self.note(joined?)?;
        }
        while (self.free.is_empty() || self.breaker.is_open()) && self.next_job_ends().await? {}
        if let Some(pause) = self.breaker.take_pause() {
            let time = humantime::format_duration(pause);
            self.runner
                .progress
                .say(&format!("Task after task is not getting done. Trying one more in {time}."));
            sleep(pause).await;
        }
        Ok(self.free.last().cloned().unwrap_or_default())
    }

    /// How long the next claim should wait, or none if the work is over.
    async fn idle(&mut self, why: &Map<String, Value>) -> Result<Option<u64>> {
        let drain = self.runner.options.drain;
        self.runner.progress.idle(why);
        if !self.jobs.is_empty() {
            // A job can end the run, by emptying the queue or by failing to start, so it must cut this wait short.
            if let Ok(ended) = timeout(Duration::from_secs(DRAIN_WAIT_SECONDS), self.next_job_ends()).await {
                ended?;
                return Ok(Some(0));
            }
            if drain || why.contains_key("closed") {
                return Ok(Some(0));
            }
        }
        if why.contains_key("closed") {
            self.runner.progress.say("The project is closed.");
            return Ok(None);
        }
        if !drain {
            return Ok(Some(WAIT_SECONDS));
        }
        Ok(self.more_may_come(why).await?.then_some(DRAIN_WAIT_SECONDS))
    }

    /// A task that a person has started has no lease to run out, and is not waited for.
    async fn more_may_come(&self, why: &Map<String, Value>) -> Result<bool> {
        let running = why.get("running").and_then(Value::as_u64).unwrap_or_default();
        if why.contains_key("nextTaskAt") || running == 0 {
            return Ok(why.contains_key("nextTaskAt"));
        }
        let now = self.runner.call("get_lease_stats", self.project()).await?;
        let by_agents = now.get("nextExpiry").is_some() || now["expiredLeases"] != 0;
        Ok(by_agents || now["tasks"]["running"] != running)
    }

    /// False if there is no job.
    async fn next_job_ends(&mut self) -> Result<bool> {
        let Some(joined) = self.jobs.join_next().await else { return Ok(false) };
        self.note(joined?).map(|()| true)
    }

    fn note(&mut self, (agent, finished): (String, Result<Finished>)) -> Result<()> {
        self.free.push(agent);
        self.breaker.note(&finished?);
        Ok(())
    }

    /// The server may have granted a waiting claim that the stop cut off.
    async fn release_unanswered_claim(&self) {
        let asking = self.runner.give_up.run_until_cancelled(self.runner.client.call("whoami", json!({})));
        let Some(Ok(me)) = asking.await else { return };
        for lease in me["leases"].as_array().into_iter().flatten() {
            if self.free.iter().any(|agent| lease["agentName"] == **agent) {
                _ = self.runner.call("release_task", json!({ "leaseId": lease["leaseId"] })).await;
            }
        }
    }

    fn project(&self) -> Value {
        json!({ "projectId": self.runner.options.filters.project_id })
    }
}
