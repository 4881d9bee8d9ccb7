//! From the core's response to the runtime's: whole, streamed, or as a WebSocket.

use std::rc::Rc;
use std::task::{Poll, ready};

use axum::body::{HttpBody, to_bytes};
use axum::response::Response;
use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use http::response::Parts;
use taskyard_core::WebSocketMessages;
use worker::wasm_bindgen_futures::spawn_local;
use worker::{ResponseBuilder, Result, WebSocketPair};

use crate::events::Events;
use crate::headers;
use crate::invocation::Invocation;

/// Tells a WebSocket's client to connect again.
const SERVICE_RESTART: u16 = 1012;

pub async fn send(
    response: Response,
    invocation: Rc<Invocation>,
    hangup: Events,
) -> Result<worker::Response> {
    if response.body().size_hint().exact().is_some() {
        return whole(response).await;
    }
    let (head, body) = response.into_parts();
    let mut chunks = body.into_data_stream();
    let chunks = stream::poll_fn(move |context| {
        let chunk = ready!(invocation.enter(|| chunks.poll_next_unpin(context)));
        // A claim that reports progress while it waits writes after its response has begun.
        invocation.announce_writes();
        Poll::Ready(chunk)
    });
    let chunks = chunks.map(|chunk| chunk.map_err(|cause| worker::Error::from(cause.to_string())));
    if head.extensions.get::<WebSocketMessages>().is_some() {
        return websocket(chunks);
    }
    start(&head)?.from_stream(chunks.take_until(hangup.into_future()))
}

pub async fn whole(response: Response) -> Result<worker::Response> {
    let (head, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(|cause| cause.to_string())?;
    // The runtime refuses even an empty body with a status such as 204.
    Ok(if bytes.is_empty() { start(&head)?.empty() } else { start(&head)?.fixed(bytes.into()) })
}

fn start(head: &Parts) -> Result<ResponseBuilder> {
    Ok(ResponseBuilder::new().with_status(head.status.as_u16()).with_headers(headers::to_js(&head.headers)?))
}

fn websocket(chunks: impl Stream<Item = Result<Bytes>> + Unpin + 'static) -> Result<worker::Response> {
    let WebSocketPair { client, server } = WebSocketPair::new()?;
    let mut messages = chunks.take_until(Events::of(server.as_ref(), &["close", "error"])?.into_future());
    server.accept()?;
    spawn_local(async move {
        while let Some(Ok(message)) = messages.next().await {
            _ = server.send_with_str(String::from_utf8_lossy(&message));
        }
        _ = server.close(Some(SERVICE_RESTART), None::<&str>);
    });
    worker::Response::from_websocket(client)
}
