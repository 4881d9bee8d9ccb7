//! All that the core needs from the world. A host implements these and nothing else.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;

use crate::Timestamp;
use crate::db::{Batch, DbError, Rows};

#[derive(Clone)]
pub struct Ports {
    pub database: Arc<dyn Database>,
    pub clock: Arc<dyn Clock>,
    pub random: Arc<dyn Random>,
    pub http: Arc<dyn Http>,
    pub wakeups: Arc<dyn Wakeups>,
}

#[async_trait]
pub trait Database: Send + Sync {
    /// Runs the statements in one transaction and returns each one's rows. A write is durable on return.
    async fn run(&self, batch: Batch) -> Result<Vec<Rows>, DbError>;
}

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;
}

pub trait Random: Send + Sync {
    /// Fills `bytes` from a cryptographically secure source.
    fn fill(&self, bytes: &mut [u8]);
}

#[async_trait]
pub trait Http: Send + Sync {
    /// Sends one request, and never follows a redirect.
    async fn send(
        &self,
        request: http::Request<Bytes>,
        rules: HttpRules,
    ) -> Result<http::Response<Bytes>, HttpError>;
}

#[derive(Clone, Copy, Debug)]
pub struct HttpRules {
    /// Covers the whole exchange, the body included.
    pub timeout: Duration,
    pub max_response_bytes: usize,
    /// Set for addresses that users supply: connect only where [`crate::net::is_public`] allows.
    pub public_only: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error("the address is not public")]
    NotPublic,
    #[error("no answer in time")]
    TimedOut,
    #[error("the answer is too large")]
    TooLarge,
    #[error("{0}")]
    Failed(String),
}

/// Hints that the database has changed. They only cut waiting short: correctness never rests on one.
/// A listener gets one at least every second and a half, since another host's write may send none.
pub trait Wakeups: Send + Sync {
    fn notify(&self);

    /// Yields soon after any `notify` that follows this call, merging bursts, and now and then in case
    /// another host wrote. Each item costs the listener a read, so the stream ends when the host can afford
    /// no more of them in this request, or is shutting down.
    fn listen(&self) -> BoxStream<'static, ()>;
}
