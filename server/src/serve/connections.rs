//! Accepts connections and hands their requests to the core. `axum::serve` has no time-outs, so this is hyper.

use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use taskyard_core::{App, Code, PeerAddress};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::intake::{BoundedBody, Share};
use super::websocket::Offer;

/// Further connections wait in the listen queue.
const CONNECTIONS: usize = 16_384;
/// Also the most that a request's headers may take.
const BUFFER_BYTES: usize = 64 * 1024;
/// Covers an idle connection too, so it outlasts the 60 seconds for which proxies keep theirs.
const HEADER_TIME: Duration = Duration::from_secs(75);
/// A peer that takes none of our bytes for this long is dropped.
#[cfg(target_os = "linux")]
const STALL_TIME: Duration = Duration::from_secs(30);
/// How long calls in progress may take to finish at shutdown.
const GRACE: Duration = Duration::from_secs(8);

/// Serves until `shutdown`, and then until the calls in progress have been answered.
pub async fn serve(mut listener: TcpListener, app: &App, shutdown: &CancellationToken) {
    let router = app.router();
    let mut connections = JoinSet::new();
    while let Some((stream, peer)) = shutdown.run_until_cancelled(Listener::accept(&mut listener)).await {
        while connections.try_join_next().is_some() {}
        connections.spawn(converse(stream, peer.ip(), router.clone(), shutdown.child_token()));
        if connections.len() >= CONNECTIONS {
            shutdown.run_until_cancelled(connections.join_next()).await;
        }
    }
    drop(listener);
    _ = tokio::time::timeout(GRACE, async { while connections.join_next().await.is_some() {} }).await;
}

async fn converse(stream: TcpStream, peer: IpAddr, router: Router, shutdown: CancellationToken) {
    _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(STALL_TIME));
    let service = service_fn(|request| respond(router.clone(), peer, request));
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).max_buf_size(BUFFER_BYTES);
    let mut connection = pin!(protocol.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

async fn respond(router: Router, peer: IpAddr, request: Request<Incoming>) -> Result<Response, Infallible> {
    let (mut head, body) = request.into_parts();
    head.extensions.insert(PeerAddress(peer.to_canonical()));
    let offer = Offer::take(&mut head).await;
    let share = Arc::new(Share::default());
    let response = router.oneshot(Request::from_parts(head, BoundedBody::new(body, share.clone()))).await?;
    if share.was_refused() {
        let error = Code::Unavailable.because("Too many large requests are in progress. Try again shortly.");
        return Ok(error.into_response());
    }
    Ok(offer.answer(response))
}
