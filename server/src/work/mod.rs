//! `taskyard work`: one loop claims tasks, and each task's job runs the command and reports.

mod breaker;
mod dispatch;
mod job;
mod lease;
mod options;
mod output;
mod process;
mod progress;
mod report;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use self::dispatch::Dispatcher;
pub use self::options::Options;
use self::progress::Progress;
use crate::client::{Client, Pauses, is_transient};
use crate::exit::Interrupted;

/// How long a runner that is stopping keeps trying to reach the server. It covers stopping the commands too.
const LAST_TRIES: Duration = Duration::from_secs(9);

/// What the claiming loop and the jobs share.
struct Runner {
    options: Options,
    client: Client,
    progress: Progress,
    stop: CancellationToken,
    /// Follows `stop` after [`LAST_TRIES`].
    give_up: CancellationToken,
}

pub async fn run(options: Options) -> Result<()> {
    let (client, stop) = (options.connection.client()?, crate::serve::shutdown_on_signal()?);
    process::stop_on_hangup(&stop)?;
    let runner = Arc::new(Runner {
        options,
        client,
        progress: Progress::new(),
        stop,
        give_up: CancellationToken::new(),
    });
    let (stop, give_up) = (runner.stop.clone(), runner.give_up.clone());
    tokio::spawn(async move {
        stop.cancelled().await;
        sleep(LAST_TRIES).await;
        give_up.cancel();
    });

    let outcome = Dispatcher::new(runner.clone()).run().await;
    let failed = runner.progress.finish();
    outcome?;
    if runner.options.drain {
        if runner.stop.is_cancelled() {
            bail!(Interrupted);
        }
        ensure!(failed == 0, "Some tasks failed for good. `taskyard tasks list --status failed` lists them.");
    }
    Ok(())
}

impl Runner {
    /// Rides out an outage of any length. Every call that the runner makes is safe to repeat.
    async fn call(&self, tool: &str, arguments: Value) -> taskyard_core::Result<Value> {
        let calling = async {
            let mut pauses = Pauses::default();
            loop {
                match self.client.call(tool, arguments.clone()).await {
                    Err(error) if is_transient(&error) => {
                        self.progress.outage(Some(&error));
                        pauses.after(&error).await;
                    }
                    outcome => {
                        self.progress.outage(None);
                        return outcome;
                    }
                }
            }
        };
        let unreachable =
            || Err(taskyard_core::Code::Unavailable.because("The server did not answer in time."));
        self.give_up.run_until_cancelled(calling).await.unwrap_or_else(unreachable)
    }
}
