//! Turns a response that the core marks as [`WebSocketMessages`] into a WebSocket.

use std::time::Duration;

use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures::StreamExt;
use http::request::Parts;
use taskyard_core::WebSocketMessages;
use tokio::time::{Instant, interval_at, timeout};

/// How often an idle socket is pinged, and how long a reader may take over one message.
const PATIENCE: Duration = Duration::from_secs(30);
/// Clients have nothing to say, and the default buffers would cost each idle one 256 KiB.
const INCOMING_BYTES: usize = 1024;

/// A request's offer to upgrade, kept until the core has answered.
pub(super) struct Offer(Option<WebSocketUpgrade>);

impl Offer {
    pub(super) async fn take(request: &mut Parts) -> Self {
        Self(WebSocketUpgrade::from_request_parts(request, &()).await.ok())
    }

    pub(super) fn answer(self, response: Response) -> Response {
        let Some(upgrade) = self.0.filter(|_| response.extensions().get::<WebSocketMessages>().is_some())
        else {
            return response;
        };
        upgrade
            .read_buffer_size(INCOMING_BYTES)
            .max_frame_size(INCOMING_BYTES)
            .max_message_size(INCOMING_BYTES)
            .write_buffer_size(0)
            .on_upgrade(|socket| relay(response.into_body(), socket))
    }
}

async fn relay(body: Body, mut socket: WebSocket) {
    let mut chunks = body.into_data_stream();
    let mut pings = interval_at(Instant::now() + PATIENCE, PATIENCE);
    loop {
        let message = tokio::select! {
            chunk = chunks.next() => match chunk.and_then(|chunk| chunk.ok()?.try_into().ok()) {
                Some(text) => Message::Text(text),
                None => Message::Close(Some(CloseFrame { code: close_code::RESTART, reason: "".into() })),
            },
            _ = pings.tick() => Message::Ping(Default::default()),
            incoming = socket.recv() => if matches!(incoming, Some(Ok(_))) { continue } else { return },
        };
        let last = matches!(message, Message::Close(_));
        if !matches!(timeout(PATIENCE, socket.send(message)).await, Ok(Ok(()))) || last {
            return;
        }
    }
}
