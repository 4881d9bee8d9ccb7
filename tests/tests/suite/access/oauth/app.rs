//! An OAuth client, step by step.

use std::collections::BTreeMap;

use reqwest::Response;
use taskyard_tests::*;
use url::Url;

use crate::access::support::*;

/// The example pair of RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
pub const REDIRECT: &str = "https://app.example/callback";

pub type Form<'a> = &'a [(&'a str, &'a str)];

pub async fn register(server: &Endpoint, metadata: Value) -> Response {
    http().post(server.url("/register")).json(&metadata).send().await.unwrap()
}

pub struct App {
    pub server: Endpoint,
    pub id: String,
}

impl App {
    pub fn known_as(server: &Endpoint, id: &str) -> Self {
        Self { server: server.clone(), id: id.to_owned() }
    }

    pub async fn register(server: &Endpoint) -> Self {
        Self::redirecting_to(server, &[REDIRECT]).await
    }

    pub async fn redirecting_to(server: &Endpoint, uris: &[&str]) -> Self {
        let metadata =
            json!({ "client_name": "Claude", "redirect_uris": uris, "token_endpoint_auth_method": "none" });
        Self::known_as(
            server,
            &text(&register(server, metadata).await.json::<Value>().await.unwrap()["client_id"]),
        )
    }

    /// The path of a valid authorization request, with these parameters changed.
    pub fn request(&self, changes: Form) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "a b&c"),
        ];
        let query: BTreeMap<_, _> = usual.iter().chain(changes).copied().collect();
        format!(
            "/authorize?{}",
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish()
        )
    }

    pub async fn code(&self, session: &Session) -> String {
        callback(&decide(session, &self.request(&[]), &[]).await)["code"].clone()
    }

    pub async fn post(&self, path: &str, form: Form<'_>) -> Response {
        let form: BTreeMap<_, _> = [("client_id", self.id.as_str())].iter().chain(form).copied().collect();
        http().post(self.server.url(path)).form(&form).send().await.unwrap()
    }

    pub async fn exchange(&self, code: &str, changes: Form<'_>) -> Result<Tokens, String> {
        let usual = [("grant_type", "authorization_code"), ("code", code), ("code_verifier", VERIFIER)];
        tokens(self.post("/token", &[&usual, changes].concat()).await).await
    }

    pub async fn refresh(&self, token: &str) -> Result<Tokens, String> {
        tokens(self.post("/token", &[("grant_type", "refresh_token"), ("refresh_token", token)]).await).await
    }

    /// The whole flow, with these choices on the consent page.
    pub async fn connect(&self, session: &Session, choices: Form<'_>) -> Tokens {
        let approved = decide(session, &self.request(&[]), choices).await;
        self.exchange(&callback(&approved)["code"], &[]).await.unwrap()
    }
}

#[derive(Debug, PartialEq, serde::Deserialize)]
pub struct Tokens {
    pub access_token: String,
    #[serde(default)]
    pub refresh_token: String,
    pub scope: String,
}

/// The tokens, or the status and the error, as in `400 invalid_grant`.
pub async fn tokens(response: Response) -> Result<Tokens, String> {
    assert_eq!(header(&response, "cache-control"), "no-store");
    let (status, body) = (response.status().as_u16(), response.json::<Value>().await.unwrap());
    assert!(!body.as_object().unwrap().values().any(Value::is_null), "{body}");
    match status {
        200 => Ok(serde_json::from_value(body).unwrap()),
        _ => Err(format!("{status} {}", text(&body["error"]))),
    }
}

pub fn refused<T>(error: &str) -> Result<T, String> {
    Err(error.to_owned())
}

/// Opens the consent page, and approves as a member unless `choices` differ.
pub async fn decide(session: &Session, request: &str, choices: Form<'_>) -> Response {
    let token = csrf_token(session, request).await;
    let usual = [("csrf_token", token.as_str()), ("decision", "approve"), ("role", "member")];
    let kept = usual.iter().filter(|(name, _)| choices.iter().all(|(chosen, _)| chosen != name));
    session.post(request).form(&kept.chain(choices).collect::<Vec<_>>()).send().await.unwrap()
}

pub async fn csrf_token(session: &Session, request: &str) -> String {
    let page = session.get(request).await.text().await.unwrap();
    let (_, rest) = page.split_once(r#"name="csrf_token" value=""#).unwrap_or_else(|| panic!("{page}"));
    rest.split('"').next().unwrap().to_owned()
}

/// The query that a redirect sends to the client.
pub fn callback(response: &Response) -> BTreeMap<String, String> {
    assert_eq!(response.status(), 303);
    Url::parse(header(response, "location")).unwrap().query_pairs().into_owned().collect()
}

/// The text of an error page that sends the browser nowhere.
pub async fn error_page(response: Response) -> String {
    assert!(
        response.status().is_client_error() && !response.headers().contains_key("location"),
        "{response:?}"
    );
    assert!(header(&response, "content-type").starts_with("text/html"));
    response.text().await.unwrap()
}
