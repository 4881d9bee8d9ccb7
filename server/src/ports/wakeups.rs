//! Wake-ups inside one process.

use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use taskyard_core::ports::Wakeups;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

/// However busy the server is, a listener reads no more often than this.
const LEAST_GAP: Duration = Duration::from_millis(20);
/// Another host's write sends no hint, so a listener looks this often anyway.
const LONGEST_GAP: Duration = Duration::from_millis(1500);

pub(super) struct LocalWakeups {
    changes: watch::Sender<()>,
    shutdown: CancellationToken,
}

impl LocalWakeups {
    pub(super) fn new(shutdown: CancellationToken) -> Self {
        Self { changes: watch::Sender::new(()), shutdown }
    }
}

impl Wakeups for LocalWakeups {
    fn notify(&self) {
        _ = self.changes.send(());
    }

    fn listen(&self) -> BoxStream<'static, ()> {
        let start = (self.changes.subscribe(), Instant::now());
        let wakeups = stream::unfold(start, async |(mut changes, not_before)| {
            sleep_until(not_before).await;
            _ = timeout(LONGEST_GAP, changes.changed()).await;
            Some(((), (changes, Instant::now() + LEAST_GAP)))
        });
        wakeups.take_until(self.shutdown.clone().cancelled_owned()).boxed()
    }
}
