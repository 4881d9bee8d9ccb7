use reqwest::Method;
use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

async fn fetch(url: &str) -> Value {
    http().get(url).send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

#[tokio::test]
async fn each_mcp_url_leads_to_metadata_that_names_exactly_that_url() {
    let server = Server::shared();
    let paths = taskyard_core::catalog::Toolset::ALL.iter().map(|toolset| toolset.path());
    for path in paths.chain(["/mcp?project=platform".to_owned()]) {
        for method in [Method::POST, Method::GET, Method::HEAD] {
            let response = http().request(method, server.url(&path)).send().await.unwrap();
            assert_eq!(response.status(), 401);
            let url = server.url(&format!("/.well-known/oauth-protected-resource{path}"));
            let scope = if path == "/mcp/worker" { "worker" } else { "member" };
            let expected = format!(r#"Bearer resource_metadata="{url}", scope="{scope}""#);
            assert_eq!(header(&response, "www-authenticate"), expected);
            let metadata = fetch(&url).await;
            assert_eq!(metadata["resource"], server.url(&path));
            assert_eq!(metadata["authorization_servers"], json!([server.url("")]));
            assert!(!metadata.to_string().contains("offline_access"));
        }
    }
    assert_eq!(fetch(&server.url("/.well-known/oauth-protected-resource")).await["resource"], server.url(""));
    let rejected = ping(server, "unknown").await;
    assert!(header(&rejected, "www-authenticate").starts_with(r#"Bearer error="invalid_token", "#));
}

#[tokio::test]
async fn the_servers_metadata_has_what_clients_look_for() {
    let server = Server::shared();
    let metadata = fetch(&server.url("/.well-known/oauth-authorization-server")).await;
    for (field, path) in [
        ("issuer", ""),
        ("authorization_endpoint", "/authorize"),
        ("token_endpoint", "/token"),
        ("registration_endpoint", "/register"),
        ("revocation_endpoint", "/revoke"),
    ] {
        assert_eq!(metadata[field], server.url(path));
    }
    for (field, item) in [
        ("code_challenge_methods_supported", "S256"),
        ("token_endpoint_auth_methods_supported", "none"),
        ("scopes_supported", "offline_access"),
    ] {
        assert!(metadata[field].as_array().unwrap().contains(&json!(item)), "{field}");
    }
    assert_eq!(metadata["client_id_metadata_document_supported"], true);
    assert_eq!(metadata["authorization_response_iss_parameter_supported"], true);
}

#[tokio::test]
async fn too_little_scope_is_403_and_names_the_scope_to_ask_for() {
    let server = Server::shared();
    let (_, session) = Session::of_new(server, "member").await;
    let tokens = App::register(server).await.connect(&session, &[("role", "read_only")]).await;
    let params = json!({ "name": "create_project", "arguments": { "name": unique("refused") } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let client = server.client(&tokens.access_token);
    for request in
        [client.post(&call), client.request(Method::POST, "/api/projects").json(&params["arguments"])]
    {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 403);
        let challenge = header(&response, "www-authenticate");
        assert!(
            challenge.starts_with(r#"Bearer error="insufficient_scope", resource_metadata=""#),
            "{challenge}"
        );
        assert!(challenge.ends_with(r#"scope="member""#), "{challenge}");
    }
}

#[tokio::test]
async fn an_outage_at_any_step_is_503_and_costs_no_sign_in() {
    let server = InProcess::start(&[]).await;
    let (app, session) = (App::register(&server).await, Session::with_key(&server, ADMIN_KEY).await);
    let tokens = app.connect(&session, &[]).await;
    server.database.fail_after(0, Fault::LostRequest);
    assert_eq!(ping(&server, &tokens.access_token).await.status(), 503);

    server.database.take_batches();
    app.refresh(&tokens.refresh_token).await.unwrap();
    for step in 0..server.database.take_batches().len() {
        for fault in [Fault::LostRequest, Fault::LostReply] {
            server.database.fail_after(step, fault);
            assert_eq!(app.refresh(&tokens.refresh_token).await, refused("503 temporarily_unavailable"));
        }
    }
    assert!(works(&server, &app.refresh(&tokens.refresh_token).await.unwrap().access_token).await);
}

#[tokio::test]
async fn an_outage_of_a_real_database_is_503() {
    let database = Sqld::start();
    let server = Server::start(&[("TASKYARD_DATABASE_URL", &database.url())]);
    let app = App::register(&server).await;
    let tokens = app.connect(&Session::with_key(&server, ADMIN_KEY).await, &[]).await;
    drop(database);
    assert_eq!(ping(&server, &tokens.access_token).await.status(), 503);
    assert_eq!(app.refresh(&tokens.refresh_token).await, refused("503 temporarily_unavailable"));
}
