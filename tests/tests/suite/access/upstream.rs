use std::collections::HashMap;

use axum::routing::{get, post};
use axum::{Form, Json, Router};
use reqwest::Response;
use reqwest::header::HeaderMap;
use taskyard_tests::*;
use url::Url;

use super::support::*;

#[tokio::test]
async fn a_real_openid_provider_signs_in_the_invited_and_the_allowed_and_nobody_else() {
    let issuer = format!("http://127.0.0.1:{}", free_port());
    let server = Server::start(&[
        ("TASKYARD_OIDC_ISSUER", &issuer),
        ("TASKYARD_OIDC_CLIENT_ID", "taskyard"),
        ("TASKYARD_OIDC_CLIENT_SECRET", "a secret: with + and %"),
        ("TASKYARD_ALLOW_LIST", "@team.example"),
    ]);
    actor(&server, json!({ "name": "ana", "type": "human", "identities": ["Ana@guest.example"] })).await;
    actor(
        &server,
        json!({ "name": "bo", "type": "human", "identities": ["oidc:unverified-bo@guest.example"] }),
    )
    .await;
    server.script("tests/browser/openid.js").env("ISSUER", &issuer).run().await;
    let listed = server.admin().ok("list_actors", json!({})).await;
    let names: Vec<_> =
        listed["actors"].as_array().unwrap().iter().map(|actor| text(&actor["name"])).collect();
    assert_eq!(names, ["admin", "ana", "bo", "cy", "admin-2"]);
}

/// GitHub as its documentation describes it. A code is `id,login,address,verified`, and serves as its token.
async fn github() -> String {
    fn account(headers: &HeaderMap) -> Vec<String> {
        assert!(headers.contains_key("user-agent"));
        headers["authorization"].to_str().unwrap()["Bearer ".len()..].split(',').map(str::to_owned).collect()
    }
    let token = async |Form(form): Form<HashMap<String, String>>| {
        assert!(form["client_secret"] == "secret" && form.contains_key("code_verifier"));
        Json(json!({ "access_token": form["code"], "token_type": "bearer", "scope": "user:email" }))
    };
    let user = async |headers: HeaderMap| {
        Json(json!({ "id": account(&headers)[0].parse::<u64>().unwrap(), "login": account(&headers)[1] }))
    };
    let emails = async |headers: HeaderMap| {
        Json(json!([{ "email": account(&headers)[2], "verified": account(&headers)[3] == "yes" }]))
    };
    let routes = Router::new().route("/login/oauth/access_token", post(token));
    mock(routes.route("/api/v3/user", get(user)).route("/api/v3/user/emails", get(emails))).await
}

/// The cookie and the state of a sign-in that has left for GitHub.
async fn leave(server: &Endpoint) -> (String, String) {
    let response = http().get(server.url("/sign-in/github?next=/next")).send().await.unwrap();
    let query: HashMap<_, _> =
        Url::parse(header(&response, "location")).unwrap().query_pairs().into_owned().collect();
    assert_eq!(query["redirect_uri"], server.url("/sign-in/github/callback"));
    (header(&response, "set-cookie").split(';').next().unwrap().to_owned(), query["state"].clone())
}

async fn come_back(server: &Endpoint, (cookie, state): (String, String), code: &str) -> Response {
    let request =
        http().get(server.url("/sign-in/github/callback")).query(&[("code", code), ("state", &state)]);
    request.header("cookie", cookie).send().await.unwrap()
}

#[tokio::test]
async fn github_accounts_are_known_by_their_id_or_a_verified_address() {
    let server = Server::start(&[
        ("TASKYARD_GITHUB_URL", &github().await),
        ("TASKYARD_GITHUB_CLIENT_ID", "taskyard"),
        ("TASKYARD_GITHUB_CLIENT_SECRET", "secret"),
        ("TASKYARD_ALLOW_LIST", "github:7"),
        ("TASKYARD_ALLOW_LIST_ROLE", "read_only"),
    ]);
    actor(&server, json!({ "name": "ana", "type": "human", "identities": ["ana@example.com"] })).await;
    let sign_in = async |code| come_back(&server, leave(&server).await, code).await;
    for (code, name) in [
        ("1,whoever,ana@example.com,yes", "ana"),
        ("7,Octo-Cat,cat@example.com,yes", "octo-cat"),
        ("7,renamed,new@example.com,no", "octo-cat"),
    ] {
        let response = sign_in(code).await;
        assert_eq!(header(&response, "location"), "/next");
        assert_eq!(Session::from(&server, &response).name().await, name);
    }
    assert_eq!(
        server.admin().ok("get_actor", json!({ "name": "octo-cat" })).await["actor"]["role"],
        "read_only"
    );

    server.admin().ok("update_actor", json!({ "name": "octo-cat", "active": false })).await;
    for code in
        ["2,ana,ana@example.com,no", "8,octo-cat,other@example.com,yes", "7,octo-cat,cat@example.com,yes"]
    {
        assert_eq!(sign_in(code).await.status(), 403, "{code}");
    }
    let another_browsers = (leave(&server).await.0, leave(&server).await.1);
    assert_eq!(come_back(&server, another_browsers, "1,ana,ana@example.com,yes").await.status(), 400);
}
