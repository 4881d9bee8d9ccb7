//! Which revision of MCP a request speaks, and what that revision asks of requests and results.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use rmcp::model::{ErrorCode, ErrorData, Implementation};
use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::message::{Answer, Content, Message};

const MODERN: &str = "2026-07-28";
pub(super) const NEWEST_LEGACY: &str = "2025-11-25";
/// Also what a request without a version header speaks.
const WITH_BATCHES: &str = "2025-03-26";
pub(super) const LEGACY: [&str; 3] = [NEWEST_LEGACY, "2025-06-18", WITH_BATCHES];
pub(super) const SUPPORTED: [&str; 4] = [MODERN, LEGACY[0], LEGACY[1], LEGACY[2]];

const VERSION_HEADER: &str = "mcp-protocol-version";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Era {
    /// Opens with `initialize`.
    Legacy,
    /// Says its version and capabilities in every request.
    Modern,
}

pub(super) fn era(headers: &HeaderMap, message: &Message) -> Result<Era, ErrorData> {
    let in_header = header(headers, VERSION_HEADER);
    let Some(in_body) = message.meta(VERSION_KEY).and_then(Value::as_str) else {
        return match (message.method.as_str(), in_header.unwrap_or(WITH_BATCHES)) {
            ("initialize", _) => Ok(Era::Legacy),
            ("server/discover", _) | (_, MODERN) => Err(missing_meta(VERSION_KEY)),
            (_, version) if LEGACY.contains(&version) => Ok(Era::Legacy),
            (_, version) => Err(unsupported(version)),
        };
    };
    // claude.ai's connector has sent this one pair.
    let mixed = (in_header, in_body) == (Some(NEWEST_LEGACY), MODERN);
    if in_header != Some(in_body) && !mixed {
        return Err(mismatch(VERSION_HEADER, in_body));
    }
    if LEGACY.contains(&in_body) {
        return Ok(Era::Legacy);
    }
    if in_body != MODERN {
        return Err(unsupported(in_body));
    }
    if !message.meta(CAPABILITIES_KEY).is_some_and(Value::is_object) {
        return Err(missing_meta(CAPABILITIES_KEY));
    }
    check_mirrored_headers(headers, message, !mixed)?;
    Ok(Era::Modern)
}

pub(super) fn allow_batch(headers: &HeaderMap) -> Result<(), ErrorData> {
    match header(headers, VERSION_HEADER) {
        None | Some(WITH_BATCHES) => Ok(()),
        Some(_) => {
            Err(ErrorData::invalid_request(format!("Only revision {WITH_BATCHES} allows batches."), None))
        }
    }
}

/// Gateways route by these headers, so they must say what the body says.
fn check_mirrored_headers(headers: &HeaderMap, message: &Message, required: bool) -> Result<(), ErrorData> {
    let name = match message.method.as_str() {
        "tools/call" | "prompts/get" => message.text("name").ok(),
        "resources/read" => message.text("uri").ok(),
        _ => None,
    };
    for (header_name, expected) in [("mcp-method", Some(message.method.as_str())), ("mcp-name", name)] {
        let Some(expected) = expected else { continue };
        if !header(headers, header_name).map_or(!required, |actual| says(actual, expected)) {
            return Err(mismatch(header_name, expected));
        }
    }
    Ok(())
}

fn says(header: &str, expected: &str) -> bool {
    match header.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => STANDARD.decode(encoded).is_ok_and(|decoded| decoded == expected.as_bytes()),
        None => header == expected,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default().trim())
}

fn missing_meta(key: &str) -> ErrorData {
    ErrorData::invalid_params(format!("Revision {MODERN} needs {key} in params._meta."), None)
}

fn mismatch(header: &str, expected: &str) -> ErrorData {
    ErrorData::new(
        ErrorCode::HEADER_MISMATCH,
        format!("The {header} header must be {expected:?}, as in the body."),
        None,
    )
}

fn unsupported(version: &str) -> ErrorData {
    let data = json!({ "supported": SUPPORTED, "requested": version });
    ErrorData::new(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, "Unsupported protocol version", Some(data))
}

pub(super) fn server_info() -> Implementation {
    Implementation::new("taskyard", env!("CARGO_PKG_VERSION"))
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModernFields {
    result_type: &'static str,
    ttl_ms: Option<u64>,
    cache_scope: Option<&'static str>,
    #[serde(rename = "_meta")]
    meta: ResultMeta,
}

#[derive(Serialize)]
struct ResultMeta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server_info: Implementation,
}

impl Era {
    /// A result as this era wants it. One with a `ttl_ms` may be cached, though only for its own credential.
    pub(super) fn result(self, content: Content, ttl_ms: Option<u64>) -> Answer {
        let modern = (self == Self::Modern).then(|| ModernFields {
            result_type: "complete",
            ttl_ms,
            cache_scope: ttl_ms.map(|_| "private"),
            meta: ResultMeta { server_info: server_info() },
        });
        Answer { content, modern }
    }
}
