use std::time::Duration;

use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

#[tokio::test]
async fn a_code_needs_its_verifier_its_client_and_its_redirect_uri() {
    let server = Server::shared();
    let (app, other) = (App::register(server).await, App::register(server).await);
    let code = app.code(&Session::of_new(server, "member").await.1).await;
    assert!(!works(server, &code).await);
    for (change, error) in [
        (("code_verifier", ""), "400 invalid_request"),
        (("code_verifier", &VERIFIER.to_lowercase()), "400 invalid_grant"),
        (("client_id", &other.id), "400 invalid_grant"),
        (("client_id", "unknown"), "401 invalid_client"),
        (("redirect_uri", "https://app.example/other"), "400 invalid_grant"),
        (("resource", "https://other.example/mcp"), "400 invalid_target"),
        (("grant_type", "password"), "400 unsupported_grant_type"),
    ] {
        assert_eq!(app.exchange(&code, &[change]).await, refused(error), "{change:?}");
    }
    assert_eq!(app.refresh(&code).await, refused("400 invalid_grant"));
    assert!(app.exchange(&code, &[("redirect_uri", REDIRECT)]).await.is_ok());
}

#[tokio::test]
async fn only_a_valid_replay_revokes_what_the_code_issued() {
    let server = Server::shared();
    let app = App::register(server).await;
    let code = app.code(&Session::of_new(server, "member").await.1).await;
    let tokens = app.exchange(&code, &[]).await.unwrap();
    assert!(app.exchange(&code, &[("code_verifier", &VERIFIER.to_lowercase())]).await.is_err());
    assert!(works(server, &tokens.access_token).await);

    assert_eq!(app.exchange(&code, &[]).await, refused("400 invalid_grant"));
    assert!(!works(server, &tokens.access_token).await);
    assert_eq!(app.refresh(&tokens.refresh_token).await, refused("400 invalid_grant"));
}

#[tokio::test]
async fn racing_exchanges_issue_one_pair() {
    let server = Server::shared();
    let app = App::register(server).await;
    let code = app.code(&Session::of_new(server, "member").await.1).await;
    let outcomes = futures::future::join_all((0..8).map(|_| app.exchange(&code, &[]))).await;
    assert_eq!(outcomes.iter().flatten().count(), 1);
}

#[tokio::test]
async fn every_spelling_of_this_server_is_the_resource() {
    let server = Server::shared();
    let (app, (_, session)) = (App::register(server).await, Session::of_new(server, "member").await);
    let spellings = ["", "/", "/mcp", "/mcp/", "/mcp/worker?project=x"].map(|path| server.url(path));
    for resource in spellings.iter().chain([&server.url("/mcp").replace("http", "HTTP")]) {
        let resource = [("resource", resource.as_str())];
        let code = callback(&decide(&session, &app.request(&resource), &[]).await)["code"].clone();
        assert!(works(server, &app.exchange(&code, &resource).await.unwrap().access_token).await);
    }
}

#[tokio::test]
async fn codes_and_tokens_expire_leave_nothing_behind_and_are_never_stored() {
    let server = InProcess::start(&[]).await;
    let (app, session) = (App::register(&server).await, Session::with_key(&server, ADMIN_KEY).await);
    let (code, tokens) = (app.code(&session).await, app.connect(&session, &[]).await);
    let sent = format!("{:?}", server.database.take_batches());
    assert!(
        [&code, &tokens.access_token, &tokens.refresh_token].iter().all(|secret| !sent.contains(*secret))
    );

    server.advance(Duration::from_secs(5 * 60));
    assert_eq!(app.exchange(&code, &[]).await, refused("400 invalid_grant"));
    server.advance(Duration::from_secs(55 * 60));
    assert!(!works(&server, &tokens.access_token).await);
    server.advance(Duration::from_secs(89 * 24 * 3600));
    server.app.maintain().await.unwrap();
    let renewed = app.refresh(&tokens.refresh_token).await.unwrap();

    server.advance(Duration::from_secs(91 * 24 * 3600));
    assert_eq!(app.refresh(&renewed.refresh_token).await, refused("400 invalid_grant"));
    server.app.maintain().await.unwrap();
    let left =
        server.database.query("SELECT kind FROM credentials UNION ALL SELECT purpose FROM secrets").await;
    assert_eq!(left.column::<String>().unwrap(), ["admin_key", "key"]);
}
