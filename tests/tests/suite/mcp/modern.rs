//! Revision 2026-07-28.

use super::wire::*;
use crate::queue::steps::*;

fn whoami(revision: &str) -> Value {
    message_of(revision, "tools/call", json!({ "name": "whoami" }))
}

#[tokio::test]
async fn discovery_names_every_revision_and_capability() {
    let (status, reply) = answer(modern(&Server::shared().admin(), "server/discover", json!({}))).await;
    assert_eq!(status, 200);
    let revisions = json!([MODERN, "2025-11-25", "2025-06-18", "2025-03-26"]);
    let capabilities = json!({ "tools": {}, "prompts": {}, "resources": { "subscribe": true } });
    assert_has(
        &reply,
        json!({ "id": 7, "result": { "supportedVersions": revisions, "capabilities": capabilities } }),
    );
}

#[tokio::test]
async fn every_result_has_a_type_and_lists_and_reads_are_cached_privately() {
    let project = Project::new().await;
    let cases = [
        ("server/discover", json!({}), true),
        ("tools/list", json!({}), true),
        ("prompts/list", json!({}), true),
        ("resources/list", json!({}), true),
        ("resources/templates/list", json!({}), true),
        ("resources/read", json!({ "uri": format!("taskyard://boards/{}", project.name) }), true),
        ("prompts/get", json!({ "name": "work" }), false),
        ("tools/call", json!({ "name": "health_check" }), false),
        ("tools/call", json!({ "name": "get_next_task" }), false),
    ];
    for (method, params, is_cached) in cases {
        let (_, reply) = answer(modern(&project, method, params)).await;
        assert_has(
            &reply["result"],
            json!({ "resultType": "complete", "cacheScope": is_cached.then_some("private") }),
        );
        assert_eq!(reply["result"]["ttlMs"].is_u64(), is_cached, "{method}");
    }
}

#[tokio::test]
async fn headers_must_say_what_the_body_says() {
    let admin = Server::shared().admin();
    let right = [("MCP-Protocol-Version", MODERN), ("Mcp-Method", "tools/call"), ("Mcp-Name", "whoami")];
    assert_eq!(answer(post(&admin, &whoami(MODERN), &right)).await.0, 200);
    for (position, wrong) in ["2025-06-18", "tools/list", "delete_task"].into_iter().enumerate() {
        let mut headers = right.to_vec();
        headers[position].1 = wrong;
        assert_eq!(refusal(post(&admin, &whoami(MODERN), &headers)).await, (400, -32020), "{headers:?}");
        headers.remove(position);
        assert_eq!(refusal(post(&admin, &whoami(MODERN), &headers)).await, (400, -32020), "{headers:?}");
    }
}

#[tokio::test]
async fn a_request_without_its_meta_is_invalid() {
    let headers = [("MCP-Protocol-Version", MODERN), ("Mcp-Method", "tools/list")];
    for params in [json!({}), json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": MODERN } })] {
        let request = post(&Server::shared().admin(), &message("tools/list", params), &headers);
        assert_eq!(refusal(request).await, (400, -32602));
    }
}

#[tokio::test]
async fn an_unknown_revision_is_refused_with_the_supported_ones() {
    let headers =
        [("MCP-Protocol-Version", "2099-01-01"), ("Mcp-Method", "tools/call"), ("Mcp-Name", "whoami")];
    let (status, reply) = answer(post(&Server::shared().admin(), &whoami("2099-01-01"), &headers)).await;
    assert_eq!((status, &reply["error"]["code"]), (400, &json!(-32022)));
    assert_says(&reply["error"]["data"]["supported"], MODERN);
}

#[tokio::test]
async fn an_unknown_method_is_not_found_and_so_are_those_that_this_revision_dropped() {
    for method in ["tasks/invent", "initialize", "ping"] {
        assert_eq!(
            refusal(modern(&Server::shared().admin(), method, json!({}))).await,
            (404, -32601),
            "{method}"
        );
    }
}

#[tokio::test]
async fn a_modern_body_under_the_previous_revisions_header_is_served() {
    let headers = [("MCP-Protocol-Version", "2025-11-25")];
    let (status, reply) = answer(post(&Server::shared().admin(), &whoami(MODERN), &headers)).await;
    assert_eq!(status, 200);
    assert_has(
        &reply["result"],
        json!({ "resultType": "complete", "structuredContent": { "role": "admin" } }),
    );
}
