//! Time and randomness.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use taskyard_core::Timestamp;
use taskyard_core::ports::{Clock, Random};
use wasm_bindgen::UnwrapThrowExt;
use worker::send::SendFuture;
use worker::{Date, Delay};

use super::Runtime;

impl Clock for Runtime {
    fn now(&self) -> Timestamp {
        Timestamp::from_millis(Date::now().as_millis().cast_signed())
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        // A bare Delay wakes only the task that first polled it, and a sleep can move into a response's body.
        SendFuture::new(Delay::from(duration)).shared().boxed()
    }
}

impl Random for Runtime {
    fn fill(&self, bytes: &mut [u8]) {
        // The runtime always has Web Crypto, and going on without it would issue guessable keys.
        getrandom::fill(bytes).unwrap_throw();
    }
}
