//! Reading documents from other servers.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Request, Response, StatusCode, header};
use serde::de::DeserializeOwned;

use crate::ports::{HttpError, HttpRules};
use crate::{App, Code, Error, Result, Timestamp};

/// For the issuers that the server's own settings name.
pub const CONFIGURED: HttpRules =
    HttpRules { timeout: Duration::from_secs(10), max_response_bytes: 256 * 1024, public_only: false };

/// How soon a document may be asked for again, so that nobody can use this server to flood another.
pub const SOONEST: Duration = Duration::from_secs(10);
pub const USUAL_AGE: Duration = Duration::from_secs(10 * 60);
/// How long the last good copy stands in for a server that is down.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

pub async fn get(
    app: &App,
    url: &str,
    token: Option<&str>,
    rules: HttpRules,
) -> Result<Response<Bytes>, HttpError> {
    let mut request = Request::get(url).header(header::ACCEPT, "application/json");
    if let Some(token) = token {
        request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
    }
    send(app, request.body(Bytes::new()).map_err(|cause| HttpError::Failed(cause.to_string()))?, rules).await
}

pub async fn send(
    app: &App,
    mut request: Request<Bytes>,
    rules: HttpRules,
) -> Result<Response<Bytes>, HttpError> {
    // GitHub refuses a request without one.
    request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static("Taskyard"));
    app.ports.http.send(request, rules).await
}

/// The JSON at `url`, fetched now.
pub async fn json<T: DeserializeOwned>(
    app: &App,
    url: &str,
    token: Option<&str>,
    rules: HttpRules,
) -> Result<T> {
    let response = get(app, url, token, rules).await.map_err(|cause| unavailable(url, cause))?;
    if response.status() != StatusCode::OK {
        return Err(unavailable(url, response.status()));
    }
    serde_json::from_slice(response.body()).map_err(|cause| unavailable(url, cause))
}

#[derive(Clone)]
pub(super) struct Fetched {
    tried_at: Timestamp,
    last_good: Option<(Timestamp, Bytes)>,
}

/// The JSON at `url`, fetched again once this process's copy is `age` old.
pub async fn cached<T: DeserializeOwned>(app: &App, url: &str, age: Duration, rules: HttpRules) -> Result<T> {
    let (now, key) = (app.now(), (url.to_owned(), rules.public_only));
    let younger = |known: &Fetched, age| known.last_good.clone().filter(|(at, _)| now < *at + age);
    let known = match app.access.documents.get(&key) {
        Some(known) if younger(&known, age).is_some() || now < known.tried_at + SOONEST => known,
        _ => {
            let fetched = json::<Box<serde_json::value::RawValue>>(app, url, None, rules).await;
            let good = fetched.ok().map(|document| (now, Bytes::from(document.get().to_owned())));
            let merge =
                |old: Option<Fetched>| Fetched { tried_at: now, last_good: good.or_else(|| old?.last_good) };
            app.access.documents.update(key, merge)
        }
    };
    let (_, document) = younger(&known, LONGEST).ok_or_else(|| unavailable(url, "no copy is at hand"))?;
    serde_json::from_slice(&document).map_err(|cause| unavailable(url, cause))
}

pub fn unavailable(url: &str, cause: impl std::fmt::Display) -> Error {
    tracing::warn!(url, %cause, "could not read from another server");
    Code::Unavailable.because(format!("{url} gave no usable answer. Try again shortly."))
}
