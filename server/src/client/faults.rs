//! Failures of the transport, in the server's own error vocabulary.

use rmcp::transport::streamable_http_client::StreamableHttpError;
use taskyard_core::{Code, Error, ErrorBody};
use url::Url;

use super::Credential;

/// Whether the same call can succeed later.
pub fn is_transient(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::RateLimited)
}

pub(super) fn explain(
    fault: StreamableHttpError<reqwest::Error>,
    url: &Url,
    credential: &Credential,
) -> Error {
    match fault {
        StreamableHttpError::AuthRequired(_) => credential.refused(url),
        StreamableHttpError::HttpStatus(refusal) if refusal.status == 429 => Code::RateLimited
            .because("The server's rate limit is reached. Try again shortly.")
            .with("retryAfterSeconds", refusal.retry_after.and_then(|seconds| seconds.parse::<u64>().ok())),
        StreamableHttpError::HttpStatus(refusal) => unavailable(url, refusal.status),
        StreamableHttpError::Client(cause) => unreachable(url, cause),
        // rmcp quotes the body after the status.
        StreamableHttpError::UnexpectedServerResponse(words) => (words.split_once(": "))
            .and_then(|(_, body)| serde_json::from_str::<ErrorBody>(body).ok())
            .map_or_else(|| not_taskyard(url), |body| body.error),
        StreamableHttpError::UnexpectedContentType(_) => not_taskyard(url),
        other => Code::ExecutionFailed.because(format!("The call to {} failed: {other}.", origin(url))),
    }
}

pub(super) fn unreachable(url: &Url, cause: reqwest::Error) -> Error {
    let cause = anyhow::Error::from(cause);
    Code::Unavailable.because(format!("Cannot reach {}: {}.", origin(url), cause.root_cause()))
}

pub(super) fn unavailable(url: &Url, status: u16) -> Error {
    Code::Unavailable.because(format!("{} is unavailable (HTTP {status}).", origin(url)))
}

pub(super) fn not_taskyard(url: &Url) -> Error {
    Code::ExecutionFailed.because(format!("{url} does not answer as Taskyard does. Check TASKYARD_URL."))
}

pub(super) fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}
