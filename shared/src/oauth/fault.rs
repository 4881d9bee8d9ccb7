//! Errors in OAuth's own vocabulary, and the replies that carry them.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{StatusCode, header};
use serde::Serialize;

use crate::macros::word_enum;
use crate::{Code, Error};

word_enum! {
    pub enum Reason {
        InvalidRequest = "invalid_request",
        InvalidClient = "invalid_client",
        InvalidGrant = "invalid_grant",
        InvalidTarget = "invalid_target",
        InvalidRedirectUri = "invalid_redirect_uri",
        InvalidClientMetadata = "invalid_client_metadata",
        UnsupportedGrantType = "unsupported_grant_type",
        UnsupportedResponseType = "unsupported_response_type",
        AccessDenied = "access_denied",
        TemporarilyUnavailable = "temporarily_unavailable",
        ServerError = "server_error",
    }
}

impl Reason {
    pub fn because(self, description: impl AsRef<str>) -> Fault {
        // RFC 6749 allows printable ASCII, less the quote and the backslash.
        let allowed = |each| match each {
            '"' | '\\' => '\'',
            ' '..='~' => each,
            _ => '?',
        };
        Fault { error: self, error_description: description.as_ref().chars().map(allowed).collect() }
    }
}

#[derive(Debug, Serialize)]
pub struct Fault {
    pub error: Reason,
    pub error_description: String,
}

/// Never `invalid_grant` or `invalid_client`: on those, clients throw their sign-in away.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let reason = match error.code {
            Code::InvalidParams => Reason::InvalidRequest,
            Code::Unavailable => Reason::TemporarilyUnavailable,
            _ => Reason::ServerError,
        };
        reason.because(error.to_string())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let (status, header) = match self.error {
            Reason::InvalidClient => {
                (StatusCode::UNAUTHORIZED, Some([(header::WWW_AUTHENTICATE, r#"Basic realm="Taskyard""#)]))
            }
            Reason::TemporarilyUnavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, Some([(header::RETRY_AFTER, "1")]))
            }
            Reason::ServerError => (StatusCode::INTERNAL_SERVER_ERROR, None),
            _ => (StatusCode::BAD_REQUEST, None),
        };
        (status, header, unstored(self)).into_response()
    }
}

/// JSON that no cache may keep.
pub fn unstored(body: impl Serialize) -> Response {
    ([(header::CACHE_CONTROL, "no-store")], Json(body)).into_response()
}
