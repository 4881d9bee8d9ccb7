//! The revisions that open with `initialize`.

use super::wire::*;
use crate::queue::steps::*;

const REVISIONS: [&str; 3] = ["2025-03-26", "2025-06-18", "2025-11-25"];

#[tokio::test]
async fn initialize_agrees_on_a_revision_and_mints_no_session() {
    for (asked, agreed) in
        REVISIONS.map(|known| (known, known)).into_iter().chain([("2024-01-01", "2025-11-25")])
    {
        let params = json!({
            "protocolVersion": asked,
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" },
        });
        let response = Server::shared().admin().post(&message("initialize", params)).send().await.unwrap();
        assert!(!response.headers().contains_key("mcp-session-id"));
        let reply: Value = response.json().await.unwrap();
        assert_has(
            &reply["result"],
            json!({ "protocolVersion": agreed, "serverInfo": { "name": "taskyard" } }),
        );
    }
}

#[tokio::test]
async fn no_earlier_call_is_needed() {
    let admin = Server::shared().admin();
    for revision in REVISIONS {
        let headers = [("MCP-Protocol-Version", revision)];
        let pong = answer(post(&admin, &message("ping", json!({})), &headers)).await;
        assert_eq!(pong, (200, json!({ "jsonrpc": "2.0", "id": 7, "result": {} })));
        let (_, reply) =
            answer(post(&admin, &message("tools/call", json!({ "name": "health_check" })), &headers)).await;
        assert_eq!(reply["result"]["structuredContent"]["status"], "healthy");
    }
}

#[tokio::test]
async fn a_notification_is_accepted_with_no_body() {
    let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let response = Server::shared().admin().post(&initialized).send().await.unwrap();
    assert_eq!(response.status(), 202);
    assert_eq!(response.text().await.unwrap(), "");
}

#[tokio::test]
async fn without_a_version_header_a_batch_is_answered_in_order() {
    let project = Project::new().await;
    let batch = json!([
        {
            "jsonrpc": "2.0",
            "id": "a",
            "method": "tools/call",
            "params": { "name": "create_task", "arguments": { "title": "One" } },
        },
        { "jsonrpc": "2.0", "method": "notifications/initialized" },
        { "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "peek_next_task" } },
        { "jsonrpc": "2.0", "id": 3, "method": "tasks/invent" },
    ]);
    let (_, replies) = answer(project.post(&batch)).await;
    assert_has(
        &replies,
        json!([
            { "id": "a" },
            { "id": 2, "result": { "structuredContent": { "available": 1 } } },
            { "id": 3, "error": { "code": -32601 } },
        ]),
    );
    assert_eq!(
        refusal(post(&project, &batch, &[("MCP-Protocol-Version", "2025-06-18")])).await,
        (400, -32600)
    );
    assert_eq!(project.listed(json!({})).await.len(), 1);
}

#[tokio::test]
async fn an_unknown_method_or_tool_is_an_error_under_http_200() {
    let admin = Server::shared().admin();
    assert_eq!(refusal(admin.post(&message("tasks/invent", json!({})))).await, (200, -32601));
    assert_eq!(refusal(admin.post(&message("tools/call", json!({ "name": "invent" })))).await, (200, -32602));
}

#[tokio::test]
async fn a_body_that_is_no_message_is_a_bad_request() {
    let admin = Server::shared().admin();
    for (body, code) in [
        ("", -32700),
        ("{\"jsonrpc\":", -32700),
        ("[]", -32600),
        ("42", -32600),
        (r#"{"id":1,"method":"ping"}"#, -32600),
    ] {
        assert_eq!(refusal(admin.post(&json!(null)).body(body)).await, (400, code), "{body}");
    }
}
