//! Wake-ups between isolates, through the hub, within an invocation's allowance of subrequests.

use std::pin::pin;
use std::time::Duration;

use futures::future::select;
use futures::stream::{self, BoxStream, StreamExt};
use taskyard_core::ports::{Clock, Wakeups};
use worker::send::{SendFuture, SendWrapper};

use super::Runtime;
use crate::hub::{self, Subscription};
use crate::invocation::Invocation;

/// Spreads a listener's allowance over time when the server is busy.
const LEAST_GAP: Duration = Duration::from_millis(200);
/// A native server on the same database rings no hub, so a listener looks this often anyway.
const LONGEST_GAP: Duration = Duration::from_millis(1500);
/// Subrequests that a listener leaves for its last look, for acting on what it finds, and for the hub.
const RESERVE: u32 = 8;

impl Wakeups for Runtime {
    fn notify(&self) {
        let Some(invocation) = Invocation::current() else { return };
        invocation.wrote.set(true);
        invocation.count_subrequest();
        invocation.clone().spawn(async move {
            if let Err(error) = hub::ring(&invocation.env).await {
                tracing::warn!(%error, "could not ring the hub");
            }
        });
    }

    fn listen(&self) -> BoxStream<'static, ()> {
        let step = |listener: SendWrapper<Listener>| {
            SendFuture::new(async move { Some(((), SendWrapper(listener.0.next().await?))) })
        };
        stream::unfold(SendWrapper(Listener::New), step).boxed()
    }
}

enum Listener {
    New,
    Subscribed(Subscription),
    /// The hub is out of reach.
    Polling,
}

impl Listener {
    async fn next(mut self) -> Option<Self> {
        let invocation = Invocation::current().filter(|invocation| invocation.can_afford(RESERVE))?;
        match &mut self {
            // Its first item comes at once, for a change made while it was subscribing.
            Self::New => {
                let subscription = Subscription::open(&invocation.env).await;
                let subscription = subscription.inspect_err(|error| tracing::warn!(%error, "no hub"));
                self = subscription.map_or(Self::Polling, Self::Subscribed);
            }
            Self::Subscribed(subscription) => {
                Runtime.sleep(LEAST_GAP).await;
                select(pin!(subscription.next_ring()), Runtime.sleep(LONGEST_GAP - LEAST_GAP)).await;
            }
            Self::Polling => Runtime.sleep(LONGEST_GAP).await,
        }
        Some(self)
    }
}
