//! What hosts call to keep deliveries moving.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};

use super::lane::{self, Lane};
use super::webhook::WebhookId;
use crate::db::sql;
use crate::{App, Result, Timestamp};

/// How often, at most, a host looks for a first webhook.
const GLANCE: Duration = Duration::from_secs(2);
/// A burst starts no attempt after this, so that it ends within the Worker's 30 seconds.
const BURST_TIME: Duration = Duration::from_secs(15);

/// When this process last found no active webhook, which spares each write a look, and when it last made one.
#[derive(Default)]
pub(crate) struct Memory {
    none_active_at: AtomicI64,
    work_expected_at: AtomicI64,
}

impl Memory {
    pub(super) fn expect_work(&self, now: Timestamp) {
        self.work_expected_at.store(now.millis(), Ordering::Relaxed);
    }

    /// A look that began before a webhook was made does not count, though it may end after.
    fn is_quiet(&self, now: Timestamp) -> bool {
        let looked_at = self.none_active_at.load(Ordering::Relaxed);
        looked_at > self.work_expected_at.load(Ordering::Relaxed) && looked_at > (now - GLANCE).millis()
    }
}

impl App {
    /// Delivers webhooks until the host's wake-ups end, each webhook at its own pace.
    pub async fn run_webhooks(&self) {
        let ready = self.ports.wakeups.listen().then(|()| self.ready_webhooks()).flat_map(stream::iter);
        ready
            .for_each_concurrent(None, |webhook| Lane::new(self, webhook).drain(usize::MAX, Duration::MAX))
            .await;
    }

    /// Delivers one short burst, for a host that keeps nothing running between requests. It makes at most
    /// `requests` to the database and to receivers.
    pub async fn deliver_webhooks(&self, requests: usize) {
        let Some(requests) = requests.checked_sub(1) else { return };
        let mut ready = self.ready_webhooks().await;
        ready.truncate(requests / lane::LEAST_REQUESTS);
        let share = requests / ready.len().max(1);
        join_all(ready.into_iter().map(|webhook| Lane::new(self, webhook).drain(share, BURST_TIME))).await;
    }

    async fn ready_webhooks(&self) -> Vec<WebhookId> {
        let ready = async || -> Result<_> {
            let now = self.now();
            if self.webhooks.is_quiet(now) {
                return Ok(Vec::new());
            }
            let [active, ready] =
                self.read([sql("SELECT 1 FROM webhooks WHERE active LIMIT 1"), lane::ready(now)]).await?;
            if active.is_empty() {
                self.webhooks.none_active_at.store(now.millis(), Ordering::Relaxed);
            }
            ready.column()
        };
        ready().await.inspect_err(|error| tracing::warn!(%error, "webhooks are delayed")).unwrap_or_default()
    }
}

#[test]
fn a_look_that_a_new_webhook_overtook_quiets_nothing() {
    let (memory, at) = (Memory::default(), Timestamp::from_millis);
    memory.expect_work(at(5001));
    memory.none_active_at.store(5000, Ordering::Relaxed);
    assert!(!memory.is_quiet(at(5002)));

    memory.none_active_at.store(5002, Ordering::Relaxed);
    assert!(memory.is_quiet(at(5003)) && !memory.is_quiet(at(5002) + GLANCE));
}
