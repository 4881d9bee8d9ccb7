//! The official TypeScript SDK and the official conformance suite.

use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

#[tokio::test]
async fn the_sdk_goes_from_the_bare_url_through_chromium_to_a_call_a_refresh_and_a_revocation() {
    let server = Server::start(&[]);
    for name in ["platform", "website"] {
        server.admin().ok("create_project", json!({ "name": name })).await;
    }
    actor(&server, json!({ "name": "ana", "type": "human" })).await;
    let link = server.admin().ok("create_sign_in_link", json!({ "name": "ana" })).await;
    let (_, ci) = actor(&server, json!({ "name": "ci" })).await;
    server
        .script("tests/browser/oauth.js")
        .env("LINK", text(&link["url"]))
        .env("CI_KEY", &ci.key)
        .run()
        .await;
}

#[tokio::test]
async fn the_conformance_suites_authorization_checks_pass() {
    let server = Server::shared();
    let app = App::redirecting_to(server, &["http://127.0.0.1/callback"]).await;
    let (_, session) = Session::of_new(server, "member").await;
    let mut command = tool("node", "npx");
    command.args(["conformance", "authorization", "--url", &server.url(""), "--client-id", &app.id]);
    let mut suite =
        Process::spawn(command.args(["--resource", &server.url("/mcp"), "--port", &free_port().to_string()]));

    let query = suite.wait_for_line(&server.url("/authorize")).unwrap();
    suite.wait_for_line("Callback server started").unwrap();
    let approved = decide(&session, &format!("/authorize{query}"), &[]).await;
    http().get(header(&approved, "location")).send().await.unwrap();
    assert!(suite.wait().success() && suite.log().contains("Total: 3 passed, 0 failed"), "{}", suite.log());
}
