//! `taskyard login`: OAuth's code grant for a native app (RFC 8252), with PKCE.

mod callback;

use anyhow::{Result, bail};
use clap::Args;
use oauth2::{CsrfToken, PkceCodeChallenge};
use serde::Deserialize;
use serde_json::{Value, json};
use taskyard_core::access::Role;
use taskyard_core::{Code, Error};
use url::Url;

use self::callback::Callback;
use crate::client::saved_login::{SavedLogin, oauth_reply};
use crate::client::{Client, Credential, http_client, web_address};
use crate::terminal;

#[derive(Args)]
pub struct Options {
    /// The server
    #[arg(env = "TASKYARD_URL", value_parser = web_address)]
    url: Url,
    /// The role to suggest on the consent page: read_only, worker or member
    #[arg(long, default_value = "member")]
    role: Role,
    /// Only print the address to open
    #[arg(long)]
    no_browser: bool,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: Url,
    authorization_endpoint: Url,
    token_endpoint: Url,
    registration_endpoint: Url,
    revocation_endpoint: Url,
}

#[derive(Deserialize)]
struct Registration {
    client_id: String,
}

pub async fn run(Options { url, role, no_browser }: Options) -> Result<()> {
    let http = http_client(&url)?;
    let server: Metadata =
        oauth_reply(http.get(url.join("/.well-known/oauth-authorization-server")?), &url).await?;
    // RFC 8414: otherwise one server could collect a token that another has issued.
    if server.issuer.origin() != url.origin() || server.authorization_endpoint.origin() != url.origin() {
        bail!(Error::invalid(format!("That server's own address is {}. Log in there.", server.issuer)));
    }
    let callback = Callback::listen().await?;
    let client = json!({ "client_name": "Taskyard CLI", "redirect_uris": [callback.uri], "token_endpoint_auth_method": "none" });
    let Registration { client_id } =
        oauth_reply(http.post(server.registration_endpoint).json(&client), &url).await?;

    let ((challenge, verifier), state) = (PkceCodeChallenge::new_random_sha256(), CsrfToken::new_random());
    let (redirect_uri, resource) = (callback.uri.clone(), url.origin().ascii_serialization());
    let common =
        [("client_id", client_id.as_str()), ("redirect_uri", &redirect_uri), ("resource", &resource)];
    let mut consent = server.authorization_endpoint;
    consent.query_pairs_mut().extend_pairs(common).extend_pairs([
        ("response_type", "code"),
        ("scope", role.as_str()),
        ("state", state.secret()),
        ("code_challenge", challenge.as_str()),
        ("code_challenge_method", "S256"),
    ]);
    eprintln!("To approve this login, open {consent}");
    if !no_browser {
        // Where there is no browser, the printed address serves.
        _ = open::that_detached(consent.as_str());
    }
    let code = callback.code(state.into_secret()).await?;

    let proof = [("grant_type", "authorization_code"), ("code", &code), ("code_verifier", verifier.secret())];
    let tokens =
        oauth_reply(http.post(server.token_endpoint.clone()).form(&[common, proof].concat()), &url).await?;
    let Metadata { token_endpoint, revocation_endpoint, .. } = server;
    SavedLogin { url: url.clone(), client_id, token_endpoint, revocation_endpoint, tokens }.save()?;

    let me = Client::new(url, Credential::Login)?.call("whoami", json!({})).await?;
    let field =
        |name: &str| terminal::one_line(me.get(name).and_then(Value::as_str).unwrap_or_default(), 200);
    terminal::print(format!("Logged in to {resource} as {} ({}).", field("name"), field("role")))
}

pub async fn log_out() -> Result<()> {
    let Some(login) = SavedLogin::load()? else { return terminal::print("No login is saved.") };
    let form = [("token", &login.tokens.refresh_token), ("client_id", &login.client_id)];
    let revoked = http_client(&login.url)?.post(login.revocation_endpoint).form(&form).send().await;
    SavedLogin::forget()?;
    let server = login.url.origin().ascii_serialization();
    if !revoked.is_ok_and(|response| response.status().is_success()) {
        bail!(Code::Unavailable.because(format!(
            "The login is forgotten here, but {server} did not revoke it. Revoke its grant there."
        )));
    }
    terminal::print(format!("Logged out of {server}."))
}
