//! The token endpoint.

mod client;
mod redeem;
mod revoke;

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use bytes::Bytes;
use http::HeaderMap;
pub use revoke::revoke;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::fault::{Fault, Reason, unstored};
use super::params::Params;
use super::scope;
use crate::access::Role;
use crate::access::secret::{Purpose, Secret};
use crate::time::minutes;
use crate::{App, Site};

const ACCESS_LIFE: Duration = minutes(60);

#[skip_serializing_none]
#[derive(Serialize)]
struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    refresh_token: Option<String>,
    scope: String,
}

impl Tokens {
    fn new(access: Secret, refresh: Option<Secret>, role: Role) -> Self {
        Self {
            access_token: access.text,
            token_type: "Bearer",
            expires_in: ACCESS_LIFE.as_secs(),
            refresh_token: refresh.map(|refresh| refresh.text),
            scope: scope::granted(role),
        }
    }
}

fn access_token(app: &App) -> Secret {
    Secret::new(app, Purpose::Access).until(app.now() + ACCESS_LIFE)
}

pub async fn issue(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Fault> {
    let form = Params::parse(&body);
    let claim = client::Claim::read(&headers, &form)?;
    form.check_resource(&site)?;
    let tokens = match form.required("grant_type")? {
        "authorization_code" => redeem::code(&app, &claim.client(&app, &site).await?, &form).await?,
        "refresh_token" => redeem::refresh_token(&app, &claim.client(&app, &site).await?, &form).await?,
        "client_credentials" => redeem::key(&app, &claim).await?,
        _ => {
            return Err(Reason::UnsupportedGrantType
                .because("grant_type must be authorization_code, refresh_token or client_credentials."));
        }
    };
    Ok(unstored(tokens))
}
