//! Live events: server-sent at `/api/events`, as a WebSocket at `/ws`, and as bare ids for our own pages.

use std::convert::Infallible;
use std::future::ready;

use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures::stream::{self, Stream, StreamExt};
use http::header;
use http::request::Parts;
use serde_json::json;

use super::feed::{Feed, Step};
use crate::activity::{EventId, EventKind};
use crate::mcp::sse;
use crate::webhooks::Payload;
use crate::{App, Error, access};

/// Marks a response that the host must turn into a WebSocket: each chunk of its body is one text message.
/// The host drops the body when the client leaves, and closes the socket when the body ends.
#[derive(Clone, Copy, Debug)]
pub struct WebSocketMessages;

pub(super) fn routes() -> Router<App> {
    let route = |respond: fn(Feed) -> Response| {
        get(move |State(app): State<App>, request: Parts| async move {
            Feed::open(app, &request).await.map_or_else(|error| access::refuse(&request, error), respond)
        })
    };
    Router::new()
        .route("/api/events", route(events))
        .route("/ws", route(web_socket))
        .route("/changes", route(changes))
}

fn events(feed: Feed) -> Response {
    let start = feed.start;
    server_sent(start, feed.with_tasks().map(|(id, event)| (id, event.as_ref().map(message))))
}

/// A page renders itself again after any change, so it needs neither the tasks nor each event of a burst.
fn changes(feed: Feed) -> Response {
    server_sent(
        feed.start,
        feed.batches.map(|(id, events)| (id, events.last().map(|_| "changed".to_owned()))),
    )
}

fn server_sent(
    start: EventId,
    events: impl Stream<Item = Step<Option<String>>> + Send + 'static,
) -> Response {
    // The opening id lets a client that is cut off before any event resume without a gap.
    let opening = format!("retry: 250\nid: {start}\n\n");
    let mut told = start;
    let frames = events.map(move |(id, data)| match (data, std::mem::replace(&mut told, id)) {
        (Some(data), _) => format!("id: {id}\ndata: {data}\n\n"),
        (None, earlier) if earlier != id => format!("id: {id}\n\n"),
        (None, _) => sse::KEEP_ALIVE.to_owned(),
    });
    sse::respond(stream::iter([opening]).chain(frames))
}

fn web_socket(feed: Feed) -> Response {
    let upgrade = feed.request.headers.get(header::UPGRADE);
    if !upgrade.is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket")) {
        return Error::invalid("/ws is a WebSocket. For a plain HTTP stream, use /api/events.")
            .into_response();
    }
    let mut position = feed.start;
    let messages = feed.with_tasks().map(Some).chain(stream::iter([None])).filter_map(move |step| {
        ready(match step {
            Some((id, event)) => {
                position = id;
                event.filter(|event| event.is_about_a_task).as_ref().map(message)
            }
            None => Some(json!({ "event": "stream:ended", "id": position }).to_string()),
        })
    });
    (Extension(WebSocketMessages), Body::from_stream(messages.map(Ok::<_, Infallible>))).into_response()
}

/// A client that mirrors tasks needs only three names for what happens to them.
fn message(event: &Payload) -> String {
    let name = match event.kind {
        EventKind::TaskCreated | EventKind::TaskRestored => "task:created",
        EventKind::TaskDeleted => "task:deleted",
        _ if event.is_about_a_task => "task:updated",
        other => other.as_str(),
    };
    let mut message = json!(event);
    message["kind"] = std::mem::replace(&mut message["event"], name.into());
    message.to_string()
}
