//! What the endpoint does before it reads a message.

use reqwest::Method;

use super::wire::*;
use crate::queue::steps::*;

fn ping() -> Value {
    message("ping", json!({}))
}

#[tokio::test]
async fn replies_are_plain_json_whatever_accept_says() {
    for accept in
        ["application/json", "text/event-stream", "application/json, text/event-stream", "*/*", "text/html"]
    {
        let response = post(&Server::shared().admin(), &ping(), &[("Accept", accept)]).send().await.unwrap();
        assert_eq!(response.status(), 200, "{accept}");
        assert_eq!(response.headers()["content-type"], "application/json");
    }
}

#[tokio::test]
async fn get_and_delete_are_not_allowed() {
    for path in TOOLSETS {
        for method in [Method::GET, Method::DELETE] {
            let response = Server::shared().admin().request(method, path).send().await.unwrap();
            assert_eq!(response.status(), 405);
            assert_eq!(response.headers()["allow"], "POST");
        }
    }
}

#[tokio::test]
async fn without_a_token_every_method_gets_the_challenge() {
    for method in [Method::POST, Method::GET, Method::DELETE, Method::HEAD] {
        let response = http().request(method.clone(), Server::shared().url("/mcp")).send().await.unwrap();
        assert_eq!(response.status(), 401, "{method}");
        assert!(response.headers()["www-authenticate"].to_str().unwrap().contains("resource_metadata=\""));
    }
}

#[tokio::test]
async fn only_our_own_and_listed_origins_pass_and_get_cors() {
    let server = InProcess::start(&[("TASKYARD_ALLOWED_ORIGINS", "https://app.example")]).await;
    for origin in [server.url(""), "https://app.example".into()] {
        let response = post(&server.admin(), &ping(), &[("Origin", &origin)]).send().await.unwrap();
        assert_eq!(response.status(), 200);
        assert_eq!(response.headers()["access-control-allow-origin"], &origin);
    }
    let preflight =
        http().request(Method::OPTIONS, server.url("/mcp")).header("Origin", "https://app.example");
    let preflight = preflight.header("Access-Control-Request-Headers", "authorization, mcp-method");
    assert_eq!(
        preflight.send().await.unwrap().headers()["access-control-allow-headers"],
        "authorization, mcp-method"
    );

    for origin in ["https://other.example", "https://app.example.other.example", "null"] {
        for server in [&*server, &**Server::shared()] {
            assert_eq!(
                answer(post(&server.admin(), &ping(), &[("Origin", origin)])).await.0,
                403,
                "{origin}"
            );
        }
    }
}

#[tokio::test]
async fn only_the_public_host_and_loopback_pass() {
    let server = InProcess::start(&[("TASKYARD_PUBLIC_URL", "https://tasks.example")]).await;
    for (host, status) in
        [("tasks.example", 200), ("localhost:8374", 200), ("[::1]:8374", 200), ("other.example", 403)]
    {
        assert_eq!(answer(post(&server.admin(), &ping(), &[("Host", host)])).await.0, status, "{host}");
    }
}

#[tokio::test]
async fn an_unknown_toolset_lists_the_real_ones() {
    let (status, reply) = answer(Server::shared().admin().at("/mcp/wroker").post(&ping())).await;
    assert_eq!(status, 404);
    assert_says(&reply, "worker");
}
