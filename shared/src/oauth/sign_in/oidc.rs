//! Any OpenID Connect provider.

use oauth2::AuthType;
use serde_json::{Map, Value};

use super::upstream::Endpoints;
use crate::access::fetch::{self, CONFIGURED};
use crate::access::identity::{Identity, Issuer};
use crate::access::jwt::{self, Keys};
use crate::access::sessions::Account;
use crate::access::settings::Upstream;
use crate::{App, Code, Result};

pub async fn endpoints(app: &App, settings: &Upstream) -> Result<Endpoints> {
    let provider = jwt::discover(app, settings.url.as_str()).await?;
    let (authorize, token) = (provider.authorization_endpoint.zip(provider.token_endpoint))
        .ok_or_else(|| fetch::unavailable(&provider.issuer, "it lists no endpoints for sign-in"))?;
    let methods = provider.token_endpoint_auth_methods_supported;
    let basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
    Ok(Endpoints {
        authorize,
        token,
        auth_type: if basic { AuthType::BasicAuth } else { AuthType::RequestBody },
        scopes: &["openid", "email", "profile"],
    })
}

pub async fn account(
    app: &App,
    settings: &Upstream,
    token: &str,
    id_token: &str,
    nonce: &str,
) -> Result<Account> {
    let provider = jwt::discover(app, settings.url.as_str()).await?;
    let (keys, audience) =
        (Keys::At(&provider.jwks_uri, CONFIGURED), std::slice::from_ref(&settings.client_id));
    let claims = jwt::verify(app, id_token, keys, &provider.issuer, audience).await?;
    let mismatch = || Code::Unauthenticated.because("The provider's answer is about another sign-in.");
    if claims.others.get("nonce").is_none_or(|given| given != nonce) {
        return Err(mismatch());
    }
    // Some providers put the profile in the ID token, and others only behind the UserInfo endpoint.
    let mut profile = claims.others;
    if let Some(url) = provider.userinfo_endpoint.filter(|_| !profile.contains_key("email_verified")) {
        profile = fetch::json::<Map<_, _>>(app, &url, Some(token), CONFIGURED).await?;
        profile.get("sub").filter(|subject| **subject == claims.sub).ok_or_else(mismatch)?;
    }
    let profile = Value::Object(profile);
    // Amazon Cognito sends the flag as text.
    let verified = profile["email_verified"] == true || profile["email_verified"] == "true";
    let email = profile["email"].as_str().filter(|_| verified).and_then(Identity::email);
    let login = ["preferred_username", "email", "name"].iter().find_map(|claim| profile[claim].as_str());
    Ok(Account {
        identities: [Identity::subject(Issuer::Oidc, &claims.sub)].into_iter().chain(email).collect(),
        login: login.and_then(|login| login.split('@').next()).unwrap_or_default().to_owned(),
    })
}
