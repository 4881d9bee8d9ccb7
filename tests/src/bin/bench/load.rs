//! Closed-loop load: each agent sends its next call when the last is answered.

use std::fmt;
use std::time::{Duration, Instant};

use futures::future::join_all;
use taskyard_tests::Client;

use crate::wire::Wire;

pub struct Figures {
    /// Calls a second.
    pub rate: f64,
    pub p50: Duration,
    pub p99: Duration,
}

impl Figures {
    pub fn of(mut latencies: Vec<Duration>, elapsed: Duration) -> Self {
        latencies.sort_unstable();
        let percentile = |percent: usize| latencies[latencies.len() * percent / 100];
        Self {
            rate: latencies.len() as f64 / elapsed.as_secs_f64(),
            p50: percentile(50),
            p99: percentile(99),
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:>6.0} calls/s   p50 {:>8.2?}   p99 {:>8.2?}", self.rate, self.p50, self.p99)
    }
}

pub async fn agents(client: &Client, count: usize) -> Vec<Wire> {
    join_all((0..count).map(|_| Wire::to(client))).await
}

/// Repeats `step` on every wire, for `time` after a warm-up of a third as long.
pub async fn sustain(mut wires: Vec<Wire>, time: Duration, step: impl AsyncFn(&mut Wire)) -> Figures {
    let mut run = async |time| {
        let started = Instant::now();
        let agent = async |wire: &mut Wire| {
            wire.latencies.clear();
            while wire.latencies.is_empty() || started.elapsed() < time {
                step(wire).await;
            }
        };
        join_all(wires.iter_mut().map(agent)).await;
        started.elapsed()
    };
    run(time / 3).await;
    let elapsed = run(time).await;
    Figures::of(wires.into_iter().flat_map(|wire| wire.latencies).collect(), elapsed)
}

/// The median time of `step`, with nothing else going on.
pub async fn median(rounds: usize, mut step: impl AsyncFnMut() -> Duration) -> Duration {
    let mut latencies = Vec::new();
    for _ in 0..rounds {
        latencies.push(step().await);
    }
    Figures::of(latencies, Duration::MAX).p50
}

pub async fn timed(work: impl Future) -> Duration {
    let started = Instant::now();
    work.await;
    started.elapsed()
}

/// The median time of one call, repeated.
pub async fn call_time(client: &Client, tool: &str, arguments: &str) -> Duration {
    let mut wire = Wire::to(client).await;
    median(200, async || timed(wire.call(tool, arguments)).await).await
}

/// The median time of a claim, whose task is completed before the next.
pub async fn claim_time(client: &Client, rounds: usize) -> Duration {
    let mut wire = Wire::to(client).await;
    for _ in 0..rounds {
        claim_and_complete(&mut wire).await;
    }
    Figures::of(wire.latencies.into_iter().step_by(2).collect(), Duration::MAX).p50
}

pub async fn claim_and_complete(wire: &mut Wire) {
    let lease = lease_in(wire.call("get_next_task", "{}").await).unwrap();
    wire.call("complete_task", &format!(r#"{{"leaseId":"{lease}","result":"Done; the tests pass."}}"#)).await;
}

/// The last lease that a reply names, found without the cost of parsing it.
pub fn lease_in(reply: &str) -> Option<String> {
    Some(reply.rsplit_once(r#""leaseId":""#)?.1.split_once('"')?.0.to_owned())
}
