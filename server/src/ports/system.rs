//! Time and randomness.

use std::time::{Duration, UNIX_EPOCH};

use futures::future::BoxFuture;
use taskyard_core::Timestamp;
use taskyard_core::ports::{Clock, Random};

pub struct System;

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp::from_millis(0) + UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}

impl Random for System {
    fn fill(&self, bytes: &mut [u8]) {
        rand::fill(bytes);
    }
}
