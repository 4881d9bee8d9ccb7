//! Bounds on requests' bodies: how long one may take to arrive, and how much memory all may hold at once.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::BoxError;
use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use taskyard_core::limits;
use tokio::time::{Sleep, sleep};

/// Time enough for the largest body at about a megabit a second.
const BODY_TIME: Duration = Duration::from_secs(60);
const BUDGET_BYTES: usize = 8 * limits::BODY_BYTES;
/// Bodies as small as a claim's or a report's get through however many large ones are in progress.
const ALWAYS_ALLOWED_BYTES: usize = 16 * 1024;

static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);

/// One request's part of the budget, which it keeps until it has been answered.
#[derive(Default)]
pub(super) struct Share {
    bytes: AtomicUsize,
    refused: AtomicBool,
}

impl Share {
    pub(super) fn was_refused(&self) -> bool {
        self.refused.load(Relaxed)
    }

    fn grow(&self, bytes: usize) -> Result<(), BoxError> {
        let own = self.bytes.fetch_add(bytes, Relaxed) + bytes;
        let all = HELD_BYTES.fetch_add(bytes, Relaxed) + bytes;
        if all > BUDGET_BYTES && own > ALWAYS_ALLOWED_BYTES {
            self.refused.store(true, Relaxed);
            return Err("the server is overloaded".into());
        }
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        HELD_BYTES.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

pub(super) struct BoundedBody {
    body: Incoming,
    share: Arc<Share>,
    /// Set at the first wait.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl BoundedBody {
    pub(super) fn new(body: Incoming, share: Arc<Share>) -> Self {
        Self { body, share, deadline: None }
    }

    fn admit(&self, frame: Frame<Bytes>) -> Result<Frame<Bytes>, BoxError> {
        self.share.grow(frame.data_ref().map_or(0, Bytes::len)).map(|()| frame)
    }
}

impl Body for BoundedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) {
            return Poll::Ready(frame.map(|frame| self.admit(frame?)));
        }
        ready!(self.deadline.get_or_insert_with(|| Box::pin(sleep(BODY_TIME))).as_mut().poll(context));
        Poll::Ready(Some(Err("the request's body took too long to arrive".into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
