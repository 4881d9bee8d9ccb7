//! Which function answers which method.

use rmcp::model::{ErrorCode, ErrorData};
use serde_json::json;

use super::message::{Content, Message, Outcome};
use super::revision::{self, Era};
use super::{guidance, prompts, resources, tools};
use crate::catalog::Call;
use crate::text;

/// Lists change only with the caller's role or a new release.
const LIST_TTL_MS: Option<u64> = Some(5 * 60 * 1000);

pub(super) async fn answer(call: &mut Call, era: Era, mut message: Message) -> Outcome {
    let arguments = message.take_arguments();
    let (result, ttl_ms) = match (message.method.as_str(), era) {
        ("tools/call", _) => {
            let result = tools::call(call, message.text("name")?, arguments?).await?;
            return Ok(era.result(Content::Tool(result), None));
        }
        ("tools/list", _) => (json!({ "tools": tools::list(call) }), LIST_TTL_MS),
        ("resources/list", _) => (json!({ "resources": resources::list(call) }), LIST_TTL_MS),
        ("resources/templates/list", _) => {
            (json!({ "resourceTemplates": resources::templates(call) }), LIST_TTL_MS)
        }
        ("resources/read", _) => {
            (json!({ "contents": [resources::read(call, era, message.text("uri")?).await?] }), Some(0))
        }
        ("prompts/list", _) => (json!({ "prompts": prompts::list() }), LIST_TTL_MS),
        ("prompts/get", _) => (json!(prompts::get(call, message.text("name")?, &arguments?)?), None),
        ("server/discover", Era::Modern) => {
            let result = json!({
                "supportedVersions": revision::SUPPORTED,
                "capabilities": { "tools": {}, "prompts": {}, "resources": { "subscribe": true } },
                "instructions": guidance::instructions(call),
            });
            (result, LIST_TTL_MS)
        }
        ("initialize", Era::Legacy) => {
            let wanted = message.text("protocolVersion")?;
            let result = json!({
                "protocolVersion": if revision::LEGACY.contains(&wanted) { wanted } else { revision::NEWEST_LEGACY },
                // Legacy subscriptions need a session, so they are not offered.
                "capabilities": { "tools": {}, "prompts": {}, "resources": {} },
                "serverInfo": revision::server_info(),
                "instructions": guidance::instructions(call),
            });
            (result, None)
        }
        ("ping", Era::Legacy) => (json!({}), None),
        (method, _) => {
            let cause = format!("Method not found: {}", text::excerpt(method, 60));
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, cause, None));
        }
    };
    Ok(era.result(Content::Other(result), ttl_ms))
}
