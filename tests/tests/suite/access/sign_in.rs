use std::time::Duration;

use reqwest::Method;
use taskyard_tests::*;

use super::support::*;

async fn link_for(server: &Endpoint, name: &str) -> (String, String) {
    let url = text(&server.admin().ok("create_sign_in_link", json!({ "name": name })).await["url"]);
    let secret = url.split_once("link=").unwrap().1.to_owned();
    (url, secret)
}

#[tokio::test]
async fn a_link_survives_being_opened_and_signs_in_once() {
    let server = Server::shared();
    let (name, _) = actor(server, json!({ "type": "human" })).await;
    let (url, link) = link_for(server, &name).await;
    let preview = http().get(&url).send().await.unwrap();
    assert!(!preview.headers().contains_key("set-cookie"));
    assert!(preview.text().await.unwrap().contains(&format!("Continue as {name}")));
    assert!(!works(server, &link).await, "a link is no bearer token");

    let form = [("link", link.as_str())];
    let attempts = futures::future::join_all((0..6).map(|_| submit_sign_in(server, &form))).await;
    let (won, lost): (Vec<_>, Vec<_>) = attempts.into_iter().partition(|attempt| attempt.status() == 303);
    assert_eq!(won.len(), 1);
    assert!(lost.iter().all(|attempt| attempt.status() == 401));
    assert_eq!(Session::from(server, &won[0]).name().await, name);
}

#[tokio::test]
async fn links_and_sessions_expire() {
    let server = InProcess::start(&[]).await;
    let (pasted, unused) = (link_for(&server, "admin").await.0, link_for(&server, "admin").await.1);
    let session = Session::with_key(&server, &pasted).await;
    server.advance(Duration::from_secs(3600));
    assert_eq!(submit_sign_in(&server, &[("link", &unused)]).await.status(), 401);
    assert!(session.works().await);
    server.advance(Duration::from_secs(30 * 24 * 3600));
    assert!(!session.works().await);
}

#[tokio::test]
async fn only_people_sign_in() {
    let server = Server::shared();
    let (name, agent) = actor(server, json!({ "role": "admin" })).await;
    assert_eq!(submit_sign_in(server, &[("key", &agent.key)]).await.status(), 403);
    assert_eq!(submit_sign_in(server, &[("key", "a guess")]).await.status(), 401);
    assert_eq!(
        server.admin().err("create_sign_in_link", json!({ "name": name })).await["code"],
        "INVALID_PARAMS"
    );
}

#[tokio::test]
async fn a_session_keeps_to_the_limits_of_its_key() {
    let (project, other) = (Project::new().await, Project::new().await);
    let made = project
        .ok("create_key", json!({ "name": "admin", "role": "read_only", "projects": [project.name] }))
        .await;
    let session = Session::with_key(&project.server, &text(&made["apiKey"])).await;
    assert_eq!(session.get(&format!("/api/projects/{}", project.name)).await.status(), 200);
    assert_eq!(session.get(&format!("/api/projects/{}", other.name)).await.status(), 404);
    let write = session.post("/api/projects").json(&json!({ "name": unique("refused") }));
    assert_eq!(write.send().await.unwrap().status(), 403);
}

#[tokio::test]
async fn a_cookie_opens_neither_mcp_nor_another_origins_request() {
    let server = Server::start(&[("TASKYARD_ALLOWED_ORIGINS", "https://friend.example")]);
    let session = Session::with_key(&server, ADMIN_KEY).await;
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    assert_eq!(session.post("/mcp").json(&ping).send().await.unwrap().status(), 401);
    assert!(!works(&server, session.cookie.split_once('=').unwrap().1).await);

    let write = || session.bare(Method::POST, "/api/actors").json(&json!({ "name": "mallory" }));
    assert_eq!(write().send().await.unwrap().status(), 403);
    for origin in ["https://friend.example", "https://stranger.example", "null", "http://127.0.0.1:1"] {
        assert_eq!(write().header("origin", origin).send().await.unwrap().status(), 403, "{origin}");
        let sign_in =
            http().post(server.url("/sign-in")).header("origin", origin).form(&[("key", ADMIN_KEY)]);
        assert_eq!(sign_in.send().await.unwrap().status(), 403, "{origin}");
    }
    assert!(write().header("origin", server.url("")).send().await.unwrap().status().is_success());
}

#[tokio::test]
async fn signing_out_ends_the_session_on_the_server() {
    let (_, session) = Session::of_new(Server::shared(), "member").await;
    assert_eq!(session.bare(Method::POST, "/sign-out").send().await.unwrap().status(), 403);
    assert!(session.works().await);
    let response = session.post("/sign-out").send().await.unwrap();
    assert!(header(&response, "set-cookie").contains("Max-Age=0"));
    assert!(!session.works().await);
}

#[tokio::test]
async fn sign_in_returns_only_to_this_server() {
    for (next, expected) in
        [("/p/x?y=1", "/p/x?y=1"), ("//other.example", "/"), ("https://other.example", "/")]
    {
        let response = submit_sign_in(Server::shared(), &[("key", ADMIN_KEY), ("next", next)]).await;
        assert_eq!(header(&response, "location"), expected);
    }
}

#[tokio::test]
async fn the_cookie_is_locked_down_and_on_https_also_secure() {
    let plain = submit_sign_in(Server::shared(), &[("key", ADMIN_KEY)]).await;
    assert!(header(&plain, "set-cookie").contains("; HttpOnly; SameSite=Lax; Path=/"));
    let server = Server::start(&[("TASKYARD_PUBLIC_URL", "https://tasks.example")]);
    let secure = submit_sign_in(&server, &[("key", ADMIN_KEY)]).await;
    let cookie = header(&secure, "set-cookie");
    assert!(
        cookie.starts_with("__Host-") && cookie.contains("; HttpOnly; SameSite=Lax; Secure; Path=/"),
        "{cookie}"
    );
    assert!(Session::from(&server, &secure).works().await);
}
