//! Who a request is for and where it comes from: the Host and Origin checks, and CORS.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode, header};
use url::Url;

use crate::{Code, Error, Result, Settings, net};

/// The address that a request arrived from, as the host saw it.
#[derive(Clone, Copy, Debug)]
pub struct PeerAddress(pub IpAddr);

/// The origin under which users reach this server, with no trailing slash. Every request carries it.
#[derive(Clone, Debug)]
pub struct Site(Arc<str>);

impl Site {
    /// Refuses any host but the public one and loopback, which is what stops DNS rebinding.
    fn of(settings: &Settings, host: &str) -> Result<Self> {
        let called = Url::parse(&format!("http://{host}")).ok();
        let public = settings.public_url.as_ref();
        let ours = called.as_ref().filter(|url| {
            url.host().is_some_and(|host| net::is_loopback(&host) || Some(host) == public.and_then(Url::host))
        });
        let called = ours.ok_or_else(|| {
            Code::PermissionDenied.because(format!(
                "This server does not answer to the host {host:?}. Set TASKYARD_PUBLIC_URL to its address."
            ))
        })?;
        Ok(Self::from(public.unwrap_or(called)))
    }

    pub(crate) fn from_parts(request: &Parts) -> Result<&Self> {
        request.extensions.get().ok_or_else(|| Error::internal("a route lies outside the Host check"))
    }

    pub(crate) fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn url(&self, path: impl std::fmt::Display) -> String {
        format!("{}{path}", self.0)
    }
}

/// Nearly every request names the same host as the one before, and parsing it is a twentieth of a call's work.
#[derive(Default)]
pub(crate) struct LatestSite(Mutex<Option<(String, Site)>>);

impl LatestSite {
    pub(crate) fn of(&self, settings: &Settings, request: &Parts) -> Result<Site> {
        let host = called_host(request);
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, site)) = latest.as_ref().filter(|(known, _)| known == host) {
            return Ok(site.clone());
        }
        Ok(latest.insert((host.to_owned(), Site::of(settings, host)?)).1.clone())
    }
}

impl From<&Url> for Site {
    fn from(url: &Url) -> Self {
        Self(url.origin().ascii_serialization().into())
    }
}

fn called_host(request: &Parts) -> &str {
    let header = request.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    header.or_else(|| request.uri.authority().map(|authority| authority.as_str())).unwrap_or_default()
}

/// Leave for another origin to read responses. It never covers cookies.
pub(crate) struct Cors(HeaderValue);

/// Whether one of this server's own pages made the request.
pub(crate) fn is_own_origin(request: &Parts) -> bool {
    let origin = request.headers.get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
    let (Some(origin), Some(site)) = (origin, request.extensions.get::<Site>()) else { return false };
    origin == site.as_str()
        || (origin.strip_prefix("http://") == Some(called_host(request))
            && Url::parse(origin).is_ok_and(|url| url.host().is_some_and(|host| net::is_loopback(&host))))
}

pub(crate) fn check_origin(settings: &Settings, request: &Parts) -> Result<Option<Cors>> {
    let Some(header) = request.headers.get(header::ORIGIN) else { return Ok(None) };
    let origin = header.to_str().unwrap_or_default();
    if is_own_origin(request) || settings.allowed_origins.iter().any(|allowed| allowed == origin) {
        return Ok(Some(Cors(header.clone())));
    }
    Err(Code::PermissionDenied.because(format!(
        "The origin {origin:?} may not call this server. TASKYARD_ALLOWED_ORIGINS lists those that may."
    )))
}

impl Cors {
    pub(crate) fn preflight(&self, request: &Parts) -> Option<Response> {
        if request.method != Method::OPTIONS {
            return None;
        }
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
            (header::ACCESS_CONTROL_MAX_AGE, "86400"),
        ];
        let mut response = (StatusCode::NO_CONTENT, allowed).into_response();
        if let Some(wanted) = request.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
        }
        self.allow(&mut response);
        Some(response)
    }

    pub(crate) fn allow(&self, response: &mut Response) {
        const EXPOSED: &str =
            "WWW-Authenticate, Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset";
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, self.0.clone());
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(EXPOSED));
        headers.append(header::VARY, HeaderValue::from_static("Origin"));
    }
}
