//! Refusals that tell a client how to get in (RFC 6750 and RFC 9728).

use axum::response::{IntoResponse, Redirect, Response};
use http::header;
use http::request::Parts;
use url::form_urlencoded::byte_serialize;

use super::Role;
use super::authenticate::authorization;
use crate::catalog::Toolset;
use crate::{Code, Error, Site};

/// The response to a request that failed to authenticate, or whose role falls short.
pub(crate) fn refuse(request: &Parts, error: Error) -> Response {
    let challenge = challenge(request, &error).map(|challenge| [(header::WWW_AUTHENTICATE, challenge)]);
    (challenge, error).into_response()
}

fn challenge(request: &Parts, error: &Error) -> Option<String> {
    let site = request.extensions.get::<Site>()?;
    let toolset =
        Toolset::ALL.iter().find(|toolset| toolset.path() == request.uri.path().trim_end_matches('/'));
    let resource = toolset.map(|toolset| toolset.path()).unwrap_or_default();
    let usual = if toolset == Some(&Toolset::Worker) { Role::Worker } else { Role::Member };
    let (fault, scope) = match error.code {
        Code::Unauthenticated if authorization(&request.headers, "Bearer").is_none() => ("", usual.as_str()),
        Code::Unauthenticated => (r#"error="invalid_token", "#, usual.as_str()),
        Code::PermissionDenied => {
            (r#"error="insufficient_scope", "#, error.details.get("requiredRole")?.as_str()?)
        }
        _ => return None,
    };
    let metadata = site.url(format_args!("/.well-known/oauth-protected-resource{resource}"));
    Some(format!(r#"Bearer {fault}resource_metadata="{metadata}", scope="{scope}""#))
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
