//! What an operator sees of a server: probes, request ids and Prometheus metrics.

mod metrics;
mod traffic;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{HeaderName, HeaderValue, StatusCode};
use tracing::Instrument;

pub(crate) use self::metrics::metrics;
use crate::db::sql;
use crate::{App, Result};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// These need no key, and reveal nothing.
pub(crate) fn probes() -> Router<App> {
    Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(readiness))
}

async fn readiness(State(app): State<App>) -> (StatusCode, &'static str) {
    if app.prepare().await.is_ok() && app.read([sql("SELECT max(version) FROM migrations")]).await.is_ok() {
        (StatusCode::OK, "ready")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ready")
    }
}

/// Gives a request an id, which its response and its log lines carry, and counts it.
pub(crate) async fn observe<F: Future<Output = Result<Response>>>(
    app: &App,
    request: Request,
    answer: impl FnOnce(Request) -> F,
) -> Response {
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(|id| is_plain(id));
    let id = given.map_or_else(|| format!("{:016x}", u64::from_le_bytes(app.random())), str::to_owned);
    // The route's pattern, since a path or a query can hold a secret.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    let (span, method, started) = (tracing::error_span!("request", id), request.method().clone(), app.now());

    let mut response = answer(request).instrument(span.clone()).await.into_response();

    let (status, time) = (response.status().as_u16(), app.now().since(started));
    span.in_scope(|| tracing::debug!(%method, route, status, ms = time.as_secs_f64() * 1e3, "answered"));
    traffic::count(route, status, time);
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
    response
}

fn is_plain(id: &str) -> bool {
    (1..=64).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}
