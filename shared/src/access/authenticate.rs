//! From a request to its [`Caller`].

use std::sync::{Arc, Mutex};

use http::request::Parts;
use http::{HeaderMap, header};

use super::lookup::{self, Bearer, Proof, remembered};
use super::secret::{Purpose, hash};
use super::{Caller, cookies, jwt, no_auth};
use crate::{App, Code, Result, Site, site};

/// Costs one round trip at most. A stream calls it again every two seconds, to notice a revocation.
pub(crate) async fn authenticate(app: &App, request: &Parts) -> Result<Caller> {
    let bearer = match request.extensions.get::<Identified>().and_then(Identified::take) {
        Some(outcome) => outcome?,
        None => identify(app, request).await?,
    };
    let caller = bearer.unexpired(app.now())?;
    // Browsers add cookies to the requests that other sites make, but never lie about the origin.
    let may_change = !request.method.is_safe() || request.headers.contains_key(header::UPGRADE);
    if caller.in_person && may_change && !site::is_own_origin(request) {
        return Err(Code::PermissionDenied
            .because("A browser session works only from this server's own pages. Programs send a key."));
    }
    Ok(caller)
}

/// What the rate limiter found out, left for the request's first [`authenticate`].
#[derive(Clone)]
pub(super) struct Identified(Arc<Mutex<Option<Result<Bearer>>>>);

impl Identified {
    pub fn new(outcome: Result<Bearer>) -> Self {
        Self(Arc::new(Mutex::new(Some(outcome))))
    }

    fn take(&self) -> Option<Result<Bearer>> {
        self.0.lock().ok()?.take()
    }
}

pub(super) async fn identify(app: &App, request: &Parts) -> Result<Bearer> {
    if let Some(token) = authorization(&request.headers, "Bearer") {
        let site = Site::from_parts(request)?;
        return remembered(app, Proof::Header(hash(token)), || by_token(app, site, token)).await;
    }
    if app.settings.access.no_auth {
        return no_auth::local_bearer(app, request).await;
    }
    match cookies::SESSION.read(request).filter(|_| !is_mcp(request)) {
        Some(secret) => by_session(app, &secret).await,
        None => Err(Code::Unauthenticated.because("Sign in, or send a key as `Authorization: Bearer KEY`.")),
    }
}

async fn by_token(app: &App, site: &Site, token: &str) -> Result<Bearer> {
    if let Some(issuer) = app.settings.access.jwt.as_ref().filter(|_| jwt::is_jwt(token)) {
        return jwt::bearer(app, site, issuer, token).await;
    }
    let found = lookup::by_secret(app, token, &[Purpose::Key, Purpose::Access]).await?;
    found.ok_or_else(|| Code::Unauthenticated.because("The key or token is unknown, or was revoked."))
}

pub(super) async fn by_session(app: &App, secret: &str) -> Result<Bearer> {
    let read = || async {
        let found = lookup::by_secret(app, secret, &[Purpose::Session]).await?;
        found.ok_or_else(|| Code::Unauthenticated.because("The session has ended. Sign in again."))
    };
    remembered(app, Proof::Cookie(hash(secret)), read).await
}

pub(super) fn is_mcp(request: &Parts) -> bool {
    request.uri.path().starts_with("/mcp")
}

/// What the Authorization header holds, if it uses this scheme.
pub(crate) fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (used, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    used.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}
