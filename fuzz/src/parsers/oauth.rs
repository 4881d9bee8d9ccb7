//! An OAuth or sign-in request from a signed-in browser: its method and path, its query and its body, a line each.

use std::sync::LazyLock;

use axum::http::Request;
use serde_json::json;
use url::Url;

use crate::Parser;
use crate::server::{ADMIN_KEY, ORIGIN, Server};

pub const PARSER: Parser = Parser { seeds, check };

const CALLBACK: &str = "http://127.0.0.1/callback";
const ASK: &str = "client_id=app&response_type=code&redirect_uri=http://127.0.0.1:1/callback&state=a&scope=openid+worker\
    &resource=http://localhost/mcp&code_challenge_method=S256&code_challenge=0123456789012345678901234567890123456789012";

const REQUESTS: [(&str, &str, &str); 9] = [
    ("GET /authorize", ASK, ""),
    ("GET /authorize", "client_id=https://app.example/client.json", ""),
    ("POST /authorize", ASK, "decision=approve&role=worker&project=a"),
    ("POST /register", "", r#"{"client_name": "a", "redirect_uris": ["app:/b"], "scope": "member"}"#),
    ("POST /token", "", "grant_type=authorization_code&client_id=app&code=a&code_verifier=b&redirect_uri=c"),
    ("POST /token", "", "grant_type=refresh_token&client_id=app&refresh_token=a&client_assertion=e30.e30.a"),
    ("POST /token", "", "grant_type=client_credentials&client_id=admin&client_secret=a"),
    ("POST /revoke", "", "client_id=app&token=a"),
    ("GET /sign-in", "next=/projects/a%3Fb", ""),
];

fn seeds() -> Vec<String> {
    REQUESTS.map(|(route, query, body)| format!("{route}\n{query}\n{body}")).into()
}

fn check(input: &str) {
    static BROWSER: LazyLock<Browser> = LazyLock::new(Browser::sign_in);

    let [route, query, body] = input.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    if !REQUESTS.iter().any(|(known, ..)| *known == route) {
        return;
    }
    let (method, path) = route.split_once(' ').unwrap();
    let request = Request::builder().method(method).uri(format!("{path}?{query}"));
    let token = if path == "/authorize" { &BROWSER.form_token } else { "" };
    let reply = BROWSER.server.send(request.header("Cookie", &BROWSER.cookie), format!("{token}{body}"));
    let Some(location) = reply.as_ref().and_then(|reply| reply.headers().get("Location")) else { return };

    let origin = Url::parse(ORIGIN).unwrap();
    let mut target = origin.join(&String::from_utf8_lossy(location.as_bytes())).unwrap();
    if target.origin() != origin.origin() {
        target.set_port(None).unwrap();
        target.set_query(None);
        assert_eq!(target.as_str(), CALLBACK);
    }
}

struct Browser {
    server: Server,
    cookie: String,
    /// The start of the consent form's body.
    form_token: String,
}

impl Browser {
    fn sign_in() -> Self {
        let server = Server::start();
        assert!(server.call("a", "create_project", json!({ "name": "a" })));
        let client = json!({ "name": "App", "clientId": "app", "redirectUris": [CALLBACK] });
        assert!(server.call("a", "create_client", client));

        let form = Request::post("/sign-in").header("Content-Type", "application/x-www-form-urlencoded");
        let signed_in = server.send(form, format!("key={ADMIN_KEY}")).unwrap();
        let cookie = signed_in.headers()["Set-Cookie"].to_str().unwrap().split(';').next().unwrap();
        let ask = Request::get(format!("/authorize?{ASK}")).header("Cookie", cookie);
        let consent = server.send(ask, String::new()).unwrap().into_body();
        let token = consent.split('"').skip_while(|part| *part != "csrf_token").nth(2).unwrap();
        Self { server, cookie: cookie.to_owned(), form_token: format!("csrf_token={token}&") }
    }
}
