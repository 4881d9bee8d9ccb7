use std::time::Duration;

use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

#[tokio::test]
async fn extras_are_dropped_and_the_answer_says_what_was_granted() {
    let uris = ["cursor://anysphere.cursor-mcp/oauth/callback", REDIRECT, "http://localhost:8787/callback"];
    let metadata = json!({
        "client_name": "Cursor\u{202e}\n",
        "redirect_uris": uris,
        "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        "scope": "openid email profile",
        "token_endpoint_auth_method": "none",
        "logo_uri": null,
    });
    let response = register(Server::shared(), metadata).await;
    assert_eq!(response.status(), 201);
    let granted: Value = response.json().await.unwrap();
    assert_eq!(granted["client_name"], "Cursor");
    assert_eq!(granted["redirect_uris"], json!(uris));
    assert_eq!(granted["grant_types"], json!(["authorization_code", "refresh_token"]));
    assert_eq!(granted["scope"], "read_only worker member");
    assert!(granted.get("client_secret").is_none());

    let app = App::known_as(Server::shared(), &text(&granted["client_id"]));
    let (_, session) = Session::of_new(Server::shared(), "member").await;
    for scope in ["openid email profile", ""] {
        let approved =
            decide(&session, &app.request(&[("redirect_uri", uris[0]), ("scope", scope)]), &[]).await;
        assert!(header(&approved, "location").starts_with(uris[0]));
        assert_eq!(app.exchange(&callback(&approved)["code"], &[]).await.unwrap().scope, granted["scope"]);
    }
}

#[tokio::test]
async fn unsafe_redirect_uris_are_refused() {
    let long = format!("https://app.example/{}", "a".repeat(600));
    let uris = [
        "javascript:alert(1)",
        "data:text/html,x",
        "file:///x",
        "http://app.example/",
        "/x",
        "https://a.example/#x",
    ];
    for uris in uris.map(|uri| vec![REDIRECT, uri]).into_iter().chain([
        vec![],
        vec![long.as_str()],
        vec![REDIRECT; 11],
    ]) {
        let response = register(Server::shared(), json!({ "redirect_uris": uris })).await;
        assert_eq!(tokens(response).await, refused("400 invalid_redirect_uri"), "{uris:?}");
    }
    assert_eq!(
        tokens(register(Server::shared(), json!("text")).await).await,
        refused("400 invalid_client_metadata")
    );
}

#[tokio::test]
async fn a_redirect_uri_must_match_exactly_but_for_a_loopback_port() {
    let server = Server::shared();
    let app = App::redirecting_to(
        server,
        &[REDIRECT, "http://localhost/cb", "http://127.0.0.1:1/cb", "http://[::1]/cb"],
    )
    .await;
    let (_, session) = Session::of_new(server, "member").await;
    for uri in ["http://localhost:50123/cb", "http://127.0.0.1:50123/cb", "http://[::1]:50123/cb"] {
        let approved = decide(&session, &app.request(&[("redirect_uri", uri)]), &[]).await;
        assert!(header(&approved, "location").starts_with(&format!("{uri}?code=")));
    }
    for uri in [
        "https://app.example:8443/callback",
        "https://app.example/callback/",
        "http://localhost/other",
        "javascript:x",
        "",
    ] {
        let request = app.request(&[("redirect_uri", uri)]);
        assert!(error_page(session.get(&request).await).await.contains("redirect"), "{uri}");
        let token = csrf_token(&session, &app.request(&[])).await;
        let form = [("csrf_token", token.as_str()), ("decision", "approve"), ("role", "member")];
        error_page(session.post(&request).form(&form).send().await.unwrap()).await;
    }
}

#[tokio::test]
async fn a_confidential_client_must_show_its_secret_in_the_header_or_the_body() {
    let server = Server::shared();
    let (_, session) = Session::of_new(server, "member").await;
    let dynamic: Value = register(server, json!({ "redirect_uris": [REDIRECT] })).await.json().await.unwrap();
    let arguments =
        json!({ "name": "App", "redirectUris": [REDIRECT], "confidential": true, "clientId": unique("a:b") });
    let made = server.admin().ok("create_client", arguments.clone()).await;
    assert_eq!(server.admin().err("create_client", arguments).await["code"], "CONFLICT");
    for (id, secret) in [
        (&dynamic["client_id"], &dynamic["client_secret"]),
        (&made["client"]["clientId"], &made["clientSecret"]),
    ] {
        let (app, secret) = (App::known_as(server, &text(id)), text(secret));
        let code = app.code(&session).await;
        for wrong in ["", "wrong"] {
            assert_eq!(app.exchange(&code, &[("client_secret", wrong)]).await, refused("401 invalid_client"));
        }
        let first = app.exchange(&code, &[("client_secret", &secret)]).await.unwrap();
        let refresh = http().post(server.url("/token")).basic_auth(app.id.replace(':', "%3A"), Some(secret));
        let refresh =
            refresh.form(&[("grant_type", "refresh_token"), ("refresh_token", &first.refresh_token)]);
        assert!(works(server, &tokens(refresh.send().await.unwrap()).await.unwrap().access_token).await);
    }
}

#[tokio::test]
async fn registrations_that_nobody_approved_expire_and_are_bounded() {
    let server = InProcess::start(&[]).await;
    let count = async || server.database.query("SELECT count(*) FROM clients").await.scalar::<u32>().unwrap();
    let session = Session::with_key(&server, ADMIN_KEY).await;
    let (used, oldest) = (App::register(&server).await, App::register(&server).await);
    used.connect(&session, &[]).await;
    let crowd = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
                 INSERT INTO clients (client_id, source, name, redirect_uris, proof, created_at, expires_at)
                 SELECT 'copy-' || i, source, name, redirect_uris, proof, created_at, expires_at FROM n, clients WHERE id = 2";
    server.database.query(crowd).await;
    let newest = App::register(&server).await;
    assert_eq!(count().await, 5001);
    assert!(error_page(session.get(&oldest.request(&[])).await).await.contains("not registered"));
    assert_eq!(session.get(&newest.request(&[])).await.status(), 200);

    server.advance(Duration::from_secs(7 * 24 * 3600));
    server.app.maintain().await.unwrap();
    assert_eq!(count().await, 1);
    assert_eq!(session.get(&used.request(&[])).await.status(), 200);
}
