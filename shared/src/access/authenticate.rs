//! From a request's credential to a [`Caller`].

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::request::Parts;
use http::{HeaderValue, header};
use sha2::{Digest, Sha256};

use super::Caller;
use crate::db::sql;
use crate::{App, Code, Error, Result, Timestamp, projects};

/// How long a process trusts what it last read about a credential.
const TRUSTED_FOR: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Memory(Mutex<HashMap<String, (Timestamp, Caller)>>);

impl Memory {
    fn callers(&self) -> MutexGuard<'_, HashMap<String, (Timestamp, Caller)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Costs one round trip at most. A stream calls it again now and then, to notice a revocation.
pub(crate) async fn authenticate(app: &App, request: &Parts) -> Result<Caller> {
    let header = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer = header
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let (_, secret) =
        bearer.ok_or_else(|| Code::Unauthenticated.because("Send a key as `Authorization: Bearer KEY`."))?;
    let (hash, now) = (hash(secret.trim()), app.now());
    if let Some((_, caller)) =
        app.access.callers().get(&hash).filter(|(read_at, _)| now < *read_at + TRUSTED_FOR)
    {
        return Ok(Caller { cached: true, ..caller.clone() });
    }
    let find = sql(format!(
        "SELECT a.id AS actor, a.name, a.kind, a.role, a.owner, c.id AS credential, c.projects AS scope,
                {} AS directory
         FROM credentials c JOIN actors a ON a.id = c.actor
         WHERE c.hash = :hash AND a.active AND (c.expires_at IS NULL OR c.expires_at > :now)",
        projects::directory_sql("c.projects")
    ));
    let [found] = app.read([find.bind(":hash", &hash).bind(":now", now)]).await?;
    let caller: Caller =
        found.first()?.ok_or_else(|| Code::Unauthenticated.because("The key is unknown or has expired."))?;
    app.access.callers().insert(hash, (now, caller.clone()));
    Ok(caller)
}

/// The response to a request that failed to authenticate, or whose role falls short.
pub(crate) fn refuse(_request: &Parts, error: Error) -> Response {
    let challenge = error.code == Code::Unauthenticated;
    let mut response = error.into_response();
    if challenge {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub(crate) async fn prune(app: &App) -> Result<()> {
    app.access.callers().clear();
    app.write([sql("DELETE FROM credentials WHERE expires_at <= :now").bind(":now", app.now())]).await?;
    Ok(())
}

pub(super) fn hash(secret: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}
