//! Refusals that tell a client how to get in (RFC 6750 and RFC 9728).

use axum::response::{IntoResponse, Redirect, Response};
use http::header;
use http::request::Parts;
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::Role;
use super::authenticate::authorization;
use crate::catalog::Toolset;
use crate::{Code, Error, Site};

/// Where a resource's metadata is, when followed by the resource's own path.
pub(crate) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

/// The response to a request that failed to authenticate, or whose role falls short.
pub(crate) fn refuse(request: &Parts, error: Error) -> Response {
    let challenge = challenge(request, &error).map(|challenge| [(header::WWW_AUTHENTICATE, challenge)]);
    (challenge, error).into_response()
}

fn challenge(request: &Parts, error: &Error) -> Option<String> {
    let site = request.extensions.get::<Site>()?;
    let toolset = toolset_at(request.uri.path());
    let resource = toolset.and(request.uri.path_and_query()).map_or("", |called| called.as_str());
    let usual = if toolset == Some(Toolset::Worker) { Role::Worker } else { Role::Member };
    let (fault, scope) = match error.code {
        Code::Unauthenticated if authorization(&request.headers, "Bearer").is_none() => ("", usual.as_str()),
        Code::Unauthenticated => (r#"error="invalid_token", "#, usual.as_str()),
        Code::PermissionDenied => {
            (r#"error="insufficient_scope", "#, error.details.get("requiredRole")?.as_str()?)
        }
        _ => return None,
    };
    // Parsing escapes all that a quoted string cannot hold, but for the backslash.
    let metadata = Url::parse(&site.url(format_args!("{RESOURCE_METADATA}{resource}"))).ok()?;
    let metadata = metadata.as_str().replace('\\', "%5C");
    Some(format!(r#"Bearer {fault}resource_metadata="{metadata}", scope="{scope}""#))
}

pub(crate) fn toolset_at(path: &str) -> Option<Toolset> {
    Toolset::ALL.iter().copied().find(|toolset| toolset.path() == path.trim_end_matches('/'))
}

/// Sends a browser to the sign-in page, and from there back to the page that it asked for.
pub(crate) fn to_sign_in(request: &Parts) -> Response {
    let next = request.uri.path_and_query().filter(|_| request.method.is_safe());
    Redirect::to(&returning("/sign-in", next.map_or("/", |next| next.as_str()))).into_response()
}

/// A path that leads on to `next` when it is done.
pub(crate) fn returning(path: &str, next: &str) -> String {
    format!("{path}?next={}", byte_serialize(next.as_bytes()).collect::<String>())
}
