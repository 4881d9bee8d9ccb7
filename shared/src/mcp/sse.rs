//! Replies that stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures::future::{self, Either};
use futures::{Stream, StreamExt, stream};
use http::header;
use http::request::Parts;
use serde::Serialize;
use serde_json::{Value, json};

use super::message::{Message, Notification, Reply};
use crate::App;

pub(crate) const KEEP_ALIVE: &str = ":\n\n";
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

pub(super) fn message(message: &impl Serialize) -> String {
    format!("event: message\ndata: {}\n\n", serde_json::to_string(message).unwrap_or_default())
}

pub(crate) fn respond(frames: impl Stream<Item = String> + Send + 'static) -> Response {
    let headers =
        [("content-type", "text/event-stream"), ("cache-control", "no-store"), ("x-accel-buffering", "no")];
    (headers, Body::from_stream(frames.map(Ok::<_, Infallible>))).into_response()
}

/// The token of a call that may wait and whose client wants progress. Every other call gets plain JSON.
pub(super) fn progress_token(request: &Parts, message: &Message) -> Option<Value> {
    let token = message.meta("progressToken")?;
    message.param("arguments")?.get("waitSeconds")?;
    let accepted = request.headers.get(header::ACCEPT)?.to_str().ok()?;
    accepted.contains("text/event-stream").then(|| token.clone())
}

/// The body drives `reply`, so a client that hangs up stops the wait.
pub(super) fn with_progress(
    app: App,
    token: Value,
    reply: impl Future<Output = Reply> + Send + 'static,
) -> Response {
    let frames = stream::unfold(Some((Box::pin(reply), Duration::ZERO)), move |state| {
        let (pause, token) = (app.ports.clock.sleep(PROGRESS_EVERY), token.clone());
        async move {
            let (reply, waited) = state?;
            Some(match future::select(reply, pause).await {
                Either::Left((reply, _)) => (message(&reply), None),
                Either::Right(((), reply)) => {
                    let waited = waited + PROGRESS_EVERY;
                    let progress = json!({ "progressToken": token, "progress": waited.as_secs(), "message": "Waiting for a task" });
                    (message(&Notification::new("notifications/progress", progress)), Some((reply, waited)))
                }
            })
        }
    });
    respond(stream::iter([KEEP_ALIVE.to_owned()]).chain(frames))
}
