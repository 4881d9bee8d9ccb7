//! Trying again while the server restarts or asks for a pause.

use std::time::Duration;

use serde_json::Value;
use taskyard_core::{Error, Result};
use tokio::time::{Instant, sleep};

use super::{Client, is_transient};

const PATIENCE: Duration = Duration::from_secs(60);

impl Client {
    /// Rides out a minute's outage. Only for a call that is safe to repeat.
    pub async fn call_patiently(&self, tool: &str, arguments: Value) -> Result<Value> {
        let (started, mut pauses) = (Instant::now(), Pauses::default());
        loop {
            match self.call(tool, arguments.clone()).await {
                Err(error) if is_transient(&error) && started.elapsed() < PATIENCE => {
                    pauses.after(&error).await
                }
                outcome => return outcome,
            }
        }
    }
}

/// Pauses that grow from a tenth of a second to five, with jitter so that a fleet does not return as one.
#[derive(Default)]
pub(crate) struct Pauses(u32);

impl Pauses {
    pub async fn after(&mut self, error: &Error) {
        let own = (Duration::from_millis(100) * (1 << self.0)).mul_f64(rand::random_range(0.8..1.0));
        let asked = error.details.get("retryAfterSeconds").and_then(Value::as_u64).unwrap_or_default();
        self.0 = (self.0 + 1).min(6);
        sleep(own.min(Duration::from_secs(5)).max(Duration::from_secs(asked).min(PATIENCE))).await;
    }
}
