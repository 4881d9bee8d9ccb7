//! Dynamic client registration (RFC 7591).

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Client, Proof, Source, display_name};
use crate::App;
use crate::access::Role;
use crate::oauth::fault::{Fault, Reason, unstored};
use crate::oauth::{redirect, scope};

#[derive(Deserialize)]
struct Registration {
    client_name: Option<String>,
    #[serde(default)]
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: Option<String>,
    scope: Option<String>,
}

/// What was granted. Grant types and scopes that this server lacks are dropped, not refused.
#[skip_serializing_none]
#[derive(Serialize)]
struct Registered<'a> {
    client_id: &'a str,
    client_id_issued_at: i64,
    client_secret: Option<&'a str>,
    client_secret_expires_at: Option<u8>,
    client_name: &'a str,
    redirect_uris: &'a [String],
    token_endpoint_auth_method: &'a str,
    grant_types: [&'a str; 2],
    response_types: [&'a str; 1],
    scope: String,
}

pub async fn register(State(app): State<App>, body: Bytes) -> Result<Response, Fault> {
    let given: Registration = serde_json::from_slice(&body)
        .map_err(|cause| Reason::InvalidClientMetadata.because(format!("The body is not valid: {cause}.")))?;
    redirect::check_all(&given.redirect_uris).map_err(|cause| Reason::InvalidRedirectUri.because(cause))?;
    let method = match given.token_endpoint_auth_method.as_deref() {
        None => "client_secret_basic",
        Some(method @ ("client_secret_basic" | "client_secret_post")) => method,
        Some(_) => "none",
    };
    let (proof, secret) = Proof::new(&app, method != "none");
    let client = Client {
        client_id: app.new_uuid(),
        source: Source::Dynamic,
        name: display_name(given.client_name.as_deref()),
        redirect_uris: given.redirect_uris,
        proof,
        stale_at: None,
    };
    app.write(client.store(&app)).await?;
    let registered = Registered {
        client_id: &client.client_id,
        client_id_issued_at: app.now().millis() / 1000,
        client_secret: secret.as_deref(),
        client_secret_expires_at: secret.as_ref().map(|_| 0),
        client_name: &client.name,
        redirect_uris: &client.redirect_uris,
        token_endpoint_auth_method: method,
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        scope: scope::granted(scope::requested(given.scope.as_deref()).unwrap_or(Role::Member)),
    };
    Ok((StatusCode::CREATED, unstored(registered)).into_response())
}
