//! The three things that can be traded for tokens: a code, a refresh token and an agent's key.

use std::time::Duration;

use serde::Deserialize;

use super::client::Claim;
use super::{Tokens, access_token};
use crate::access::credential::{self, must_prove};
use crate::access::secret::{Purpose, Secret, hash, same};
use crate::access::{ActorKind, CredentialId, lookup};
use crate::activity::{EventKind, NewEvent};
use crate::db::sql;
use crate::oauth::clients::Client;
use crate::oauth::fault::{Fault, Reason};
use crate::oauth::params::Params;
use crate::time::minutes;
use crate::{App, Result, Timestamp};

const REFRESH_LIFE: Duration = minutes(90 * 24 * 60);
/// Parallel processes share one refresh token, and each must come away with a working pair.
const REFRESH_GRACE: Duration = minutes(60);

pub async fn code(app: &App, client: &Client, form: &Params) -> Result<Tokens, Fault> {
    let (code, verifier) = (form.required("code")?, form.required("code_verifier")?);
    let issued = Issued::to(app, client, code, Purpose::Code).await?;
    if !(43..=128).contains(&verifier.len()) || !same(&hash(verifier), &issued.challenge) {
        return Err(Reason::InvalidGrant.because("The code_verifier does not match the code_challenge."));
    }
    if form.get("redirect_uri")?.is_some_and(|uri| uri != issued.redirect_uri) {
        return Err(
            Reason::InvalidGrant.because("The redirect_uri is not the one that the code was sent to.")
        );
    }
    // Only now does a replay count: whoever merely saw the code must not be able to end the grant.
    issued.trade(app, code, None).await
}

pub async fn refresh_token(app: &App, client: &Client, form: &Params) -> Result<Tokens, Fault> {
    let token = form.required("refresh_token")?;
    Issued::to(app, client, token, Purpose::Refresh).await?.trade(app, token, Some(REFRESH_GRACE)).await
}

/// Client credentials: the id is an agent's name and the secret one of its keys. The token ends with the key.
pub async fn key(app: &App, claim: &Claim<'_>) -> Result<Tokens, Fault> {
    let key = claim.secret.as_deref().unwrap_or_default();
    let agent = (lookup::holder(app, key, Purpose::Key).await?)
        .filter(|holder| holder.kind == ActorKind::AiAgent && holder.name.eq_ignore_ascii_case(&claim.id))
        .ok_or_else(|| {
            Reason::InvalidClient.because("Give an agent's name as client_id and its key as client_secret.")
        })?;
    let access = access_token(app);
    app.write([must_prove(key), access.store(agent.credential)]).await?;
    Ok(Tokens::new(access, None, agent.role))
}

/// A code or a refresh token, as it is stored.
#[derive(Deserialize)]
struct Issued {
    credential: CredentialId,
    purpose: Purpose,
    used_at: Option<Timestamp>,
    #[serde(default)]
    challenge: String,
    #[serde(default)]
    redirect_uri: String,
}

impl Issued {
    async fn to(app: &App, client: &Client, text: &str, purpose: Purpose) -> Result<Self, Fault> {
        let find = sql("SELECT s.* FROM secrets s JOIN credentials c ON c.id = s.credential
                        WHERE s.hash = :hash AND s.purpose = :purpose AND c.client = :client");
        let find =
            find.bind(":hash", hash(text)).bind(":purpose", purpose).bind(":client", &client.client_id);
        let [found] = app.read([find]).await?;
        found
            .first()?
            .ok_or_else(|| Reason::InvalidGrant.because("It is unknown, revoked or another client's."))
    }

    /// Issues a new pair. It may be traded again for `grace` after its first use; later than that, two
    /// parties must hold it, and nothing tells the thief from the owner.
    async fn trade(&self, app: &App, text: &str, grace: Option<Duration>) -> Result<Tokens, Fault> {
        let now = app.now();
        if self.used_at.is_some_and(|first| grace.is_none_or(|grace| first + grace < now)) {
            return Err(self.revoke(app).await?);
        }
        let agent = (lookup::holder(app, text, self.purpose).await?).ok_or_else(|| {
            Reason::InvalidGrant.because("It has expired, or its agent or owner is deactivated.")
        })?;
        let (access, refresh) =
            (access_token(app), Secret::new(app, Purpose::Refresh).until(now + REFRESH_LIFE));
        let unspent = sql("INSERT INTO stale SELECT 1 WHERE NOT EXISTS (
                             SELECT 1 FROM secrets WHERE hash = :hash AND (:reusable OR used_at IS NULL))");
        let spend = sql("UPDATE secrets SET used_at = coalesce(used_at, :now) WHERE hash = :hash");
        let statements = [
            unspent.bind(":hash", hash(text)).bind(":reusable", grace.is_some()),
            spend.bind(":hash", hash(text)).bind(":now", now),
            access.store(Some(self.credential)),
            refresh.store(Some(self.credential)),
        ];
        match app.write(statements).await {
            Err(error) if error.is_stale() => Err(self.revoke(app).await?),
            Err(error) => Err(error.into()),
            Ok(_) => Ok(Tokens::new(access, Some(refresh), agent.role)),
        }
    }

    async fn revoke(&self, app: &App) -> Result<Fault> {
        let event = NewEvent::new(EventKind::GrantRevoked)
            .with("reason", format!("a spent {} secret came back", self.purpose));
        credential::revoke(app, self.credential, None, event).await?;
        Ok(Reason::InvalidGrant.because("It was used before, so the grant is revoked. Connect again."))
    }
}
