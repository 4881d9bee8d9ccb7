//! One-time links that sign a person in.

use super::ActorKind;
use super::actors::Actor;
use super::bootstrap::ADMIN;
use super::credential::{self, Kind, NewCredential};
use super::secret::{Purpose, Secret};
use crate::catalog::prelude::*;
use crate::time::minutes;
use crate::{App, Site};

const DEFAULT_MINUTES: u64 = 60;

/// Make a link that signs a person in to the browser, once. It is shown only this once.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateSignInLink {
    /// The person
    name: String,
    /// Default 60
    #[schemars(range(min = 1, max = 10_080))]
    expires_in_minutes: Option<u64>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignInLink {
    /// Absent from the answer to a repeated requestId.
    pub url: Option<String>,
    pub expires_at: Timestamp,
}

impl Operation for CreateSignInLink {
    const SPEC: Spec =
        Spec::new("create_sign_in_link", Effect::Create, Role::Admin, (Method::POST, "/sign-in-links"))
            .server_wide();
    type Output = SignInLink;

    async fn run(&self, call: &Call) -> Result<SignInLink> {
        let person = Actor::managed(call, &self.name).await?;
        if person.kind != ActorKind::Human || !person.active {
            return Err(Error::invalid(format!(
                "{} is not an active person, so cannot sign in.",
                person.name
            )));
        }
        let expires_at = call.now() + minutes(self.expires_in_minutes.unwrap_or(DEFAULT_MINUTES));
        let (url, store) = link(&call.app, &call.site, &person.name, expires_at);
        let event =
            credential::log(&call.app, call.caller.actor, &NewEvent::new(EventKind::SignInLinkCreated), None);
        let statements = store.into_iter().chain([event]).collect();
        let stored = call.create_known(statements, SignInLink { url: None, expires_at }).await?;
        Ok(SignInLink { url: Some(url), ..stored })
    }
}

/// The link that a server prints when it has made the admin key itself.
pub async fn admin_sign_in_link(app: &App, site: &Site) -> Result<String> {
    let (url, store) = link(app, site, ADMIN, app.now() + minutes(DEFAULT_MINUTES));
    app.write(store).await?;
    Ok(url)
}

fn link(app: &App, site: &Site, person: &str, expires_at: Timestamp) -> (String, [Statement; 2]) {
    let secret = Secret::new(app, Purpose::Link);
    let link = NewCredential { expires_at: Some(expires_at), ..NewCredential::new(Kind::Link, person) };
    (site.url(format_args!("/sign-in?link={}", secret.text)), link.store(app, &secret))
}
