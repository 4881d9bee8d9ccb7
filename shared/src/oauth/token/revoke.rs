//! Token revocation (RFC 7009).

use axum::Extension;
use axum::extract::State;
use bytes::Bytes;
use http::HeaderMap;
use serde::Deserialize;

use super::client::Claim;
use crate::access::secret::{Purpose, hash};
use crate::access::{CredentialId, credential};
use crate::activity::{EventKind, NewEvent};
use crate::db::sql;
use crate::oauth::fault::{Fault, Reason};
use crate::oauth::params::Params;
use crate::{App, Site};

#[derive(Deserialize)]
struct Token {
    credential: CredentialId,
    purpose: Purpose,
    /// None for a token from client credentials.
    client: Option<String>,
}

/// A refresh token ends its whole grant, and an access token only itself. An unknown token is no error.
pub async fn revoke(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<(), Fault> {
    let form = Params::parse(&body);
    let (claim, hash) = (Claim::read(&headers, &form)?, hash(form.required("token")?));
    let find = sql(
        "SELECT s.credential, s.purpose, c.client FROM secrets s JOIN credentials c ON c.id = s.credential
                    WHERE s.hash = :hash AND s.purpose IN ('access', 'refresh')",
    );
    let [found] = app.read([find.bind(":hash", &hash)]).await?;
    let Some(token) = found.first::<Token>()? else { return Ok(()) };
    if let Some(client) = token.client
        && claim.client(&app, &site).await?.client_id != client
    {
        return Err(Reason::InvalidGrant.because("The token is another client's."));
    }
    if token.purpose == Purpose::Refresh {
        let event = NewEvent::new(EventKind::GrantRevoked).with("reason", "the client gave it up");
        credential::revoke(&app, token.credential, None, event).await?;
    } else {
        app.write([sql("DELETE FROM secrets WHERE hash = :hash").bind(":hash", hash)]).await?;
        app.access.forget_callers();
    }
    Ok(())
}
