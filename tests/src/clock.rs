//! A clock that a test can move.

use std::time::Duration;

use futures::future::BoxFuture;
use taskyard::ports::System;
use taskyard_core::Timestamp;
use taskyard_core::ports::Clock;
use tokio::sync::watch;

/// Runs with the real clock, ahead of it by all that it has been advanced.
#[derive(Default)]
pub struct MovableClock(watch::Sender<Duration>);

impl MovableClock {
    pub(crate) fn advance(&self, by: Duration) {
        self.0.send_modify(|lead| *lead += by);
    }
}

impl Clock for MovableClock {
    fn now(&self) -> Timestamp {
        System.now() + *self.0.borrow()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let (wakes_at, mut lead) = (self.now() + duration, self.0.subscribe());
        Box::pin(async move {
            loop {
                let rest = wakes_at.since(System.now() + *lead.borrow_and_update());
                if !matches!(tokio::time::timeout(rest, lead.changed()).await, Ok(Ok(()))) {
                    return;
                }
            }
        })
    }
}
