//! GitHub, which speaks plain OAuth and has an API for who the user is.

use oauth2::AuthType;
use serde::Deserialize;

use super::upstream::Endpoints;
use crate::access::fetch::{self, CONFIGURED};
use crate::access::identity::{Identity, Issuer};
use crate::access::sessions::Account;
use crate::access::settings::Upstream;
use crate::{App, Error, Result};

pub fn endpoints(settings: &Upstream) -> Result<Endpoints> {
    let at = |path| settings.url.join(path).map_err(Error::internal);
    Ok(Endpoints {
        authorize: at("/login/oauth/authorize")?,
        token: at("/login/oauth/access_token")?,
        auth_type: AuthType::RequestBody,
        scopes: &["user:email"],
    })
}

#[derive(Deserialize)]
struct User {
    /// A login can be given up and taken by somebody else. This cannot.
    id: u64,
    login: String,
}

#[derive(Deserialize)]
struct Email {
    email: String,
    verified: bool,
}

pub async fn account(app: &App, settings: &Upstream, token: &str) -> Result<Account> {
    let api = match settings.url.host_str() {
        Some("github.com") => "https://api.github.com".to_owned(),
        _ => format!("{}/api/v3", settings.url.origin().ascii_serialization()),
    };
    let user: User = fetch::json(app, &format!("{api}/user"), Some(token), CONFIGURED).await?;
    let emails: Vec<Email> = fetch::json(app, &format!("{api}/user/emails"), Some(token), CONFIGURED).await?;
    let verified = emails.iter().filter(|each| each.verified).filter_map(|each| Identity::email(&each.email));
    let identities = [Identity::subject(Issuer::GitHub, user.id)].into_iter().chain(verified).collect();
    Ok(Account { identities, login: user.login })
}
