//! Requests generated from the OpenAPI document: no 5xx, and every answer as described.

use taskyard_tests::*;

use super::receiver::PRIVATE_ALLOWED;

const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
    response_schema_conformance,ignored_auth";

async fn generate_requests(server: &Endpoint, selection: [&str; 2]) {
    let admin = server.admin();
    admin.ok("create_project", json!({ "name": "fuzz" })).await;
    queue_tasks(&admin, 6, plain_task).await;

    let mut command = tool("python", "schemathesis");
    command.args([
        "--config-file",
        "tests/interop/schemathesis.toml",
        "run",
        &server.url("/api/openapi.json"),
    ]);
    command.args(["--header", &format!("Authorization: Bearer {ADMIN_KEY}"), "--checks", CHECKS]);
    command.args(["--phases", "fuzzing"]).args(selection);
    Script::from(command).run().await;

    // Had a request revoked the key, all the later ones would have been refused unexamined.
    admin.ok("list_keys", json!({})).await;
}

#[tokio::test]
async fn every_route_but_webhooks_answers_as_described() {
    generate_requests(&Server::start(&[]), ["--exclude-tag", "Webhooks"]).await;
}

#[tokio::test]
async fn successes_that_need_a_lease_or_a_history_answer_as_described() {
    Server::start(PRIVATE_ALLOWED).script("tests/interop/described.py").run().await;
}

/// Nothing delivers in this server, so no made-up URL is ever called.
#[tokio::test]
async fn the_webhook_routes_answer_as_described() {
    let server = InProcess::start(&[]).await;
    server.admin().ok("create_webhook", json!({ "url": "https://example.com/hook" })).await;
    generate_requests(&server, ["--include-tag", "Webhooks"]).await;
}
