//! OAuth clients: made by an admin, registered by themselves, or described by a document at their id.

mod document;
mod manage;
mod register;

pub(super) use document::rules_for;
pub use manage::{CreateClient, DeleteClient, ListClients};
pub(super) use register::register;
use serde::{Deserialize, Serialize};

use crate::access::jwt::KeySet;
use crate::access::secret::{hash, random_text};
use crate::db::{Statement, sql};
use crate::macros::word_enum;
use crate::time::minutes;
use crate::{App, Error, Result, Timestamp, text};

/// Anybody can add a client, so those that no person has approved expire, and the oldest make room.
const UNUSED_LIFE: std::time::Duration = minutes(7 * 24 * 60);
const MOST_UNUSED: u32 = 5000;

word_enum! {
    pub enum Source { Admin = "admin", Dynamic = "dynamic", Document = "document" }
}

#[derive(Deserialize)]
pub(super) struct Client {
    pub client_id: String,
    pub source: Source,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub proof: Proof,
    stale_at: Option<Timestamp>,
}

/// The ways in which a client may prove itself at the token endpoint.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Proof {
    /// It need not: PKCE is all that a public client has.
    pub public: bool,
    pub secret_hash: Option<String>,
    pub jwks_uri: Option<String>,
    pub jwks: Option<KeySet>,
}

impl Proof {
    /// With the new secret of a confidential client.
    fn new(app: &App, confidential: bool) -> (Self, Option<String>) {
        let secret = confidential.then(|| format!("ty_client_{}", random_text(app)));
        (Self { public: !confidential, secret_hash: secret.as_deref().map(hash), ..Self::default() }, secret)
    }
}

impl Client {
    pub async fn stored(app: &App, id: &str) -> Result<Option<Self>> {
        let find = sql("SELECT * FROM clients WHERE client_id = :id AND coalesce(expires_at > :now, 1)");
        let [found] = app.read([find.bind(":id", id).bind(":now", app.now())]).await?;
        found.first()
    }

    /// As [`Self::stored`], but fetches the client's document if it has one and that is due.
    pub async fn current(app: &App, id: &str) -> Result<Self> {
        match Self::stored(app, id).await? {
            Some(client) if client.stale_at.is_none_or(|due| app.now() < due) => Ok(client),
            last_good if id.contains("://") => document::refresh(app, id, last_good).await,
            _ => Err(Error::invalid(
                "This app is not registered here, or its registration has expired. Remove the server from \
                 the app, and add it again.",
            )),
        }
    }

    /// The statements that store it, in place of an earlier copy of its document.
    fn store(&self, app: &App) -> [Statement; 2] {
        let upsert = sql(
            "INSERT INTO clients (client_id, source, name, redirect_uris, proof, created_at, stale_at, expires_at)
             VALUES (:id, :source, :name, :redirect_uris, :proof, :now, :stale_at, :expires_at)
             ON CONFLICT DO UPDATE SET source = :source, name = :name, redirect_uris = :redirect_uris,
               proof = :proof, stale_at = :stale_at, expires_at = iif(expires_at IS NULL, NULL, :expires_at)
             WHERE source = 'document'",
        );
        let upsert = upsert
            .bind(":id", &self.client_id)
            .bind(":source", self.source)
            .bind(":name", &self.name)
            .bind_json(":redirect_uris", &self.redirect_uris)
            .bind_json(":proof", &self.proof)
            .bind(":now", app.now())
            .bind(":stale_at", self.stale_at)
            .bind(":expires_at", (self.source != Source::Admin).then(|| app.now() + UNUSED_LIFE));
        let evict = sql("DELETE FROM clients INDEXED BY unused_clients
                         WHERE expires_at IS NOT NULL AND id <= (SELECT max(id) FROM clients) - :most");
        [upsert, evict.bind(":most", MOST_UNUSED)]
    }

    /// The statement that keeps it for good, now that a person has approved it.
    pub fn keep(&self) -> Statement {
        sql("UPDATE clients SET expires_at = NULL WHERE client_id = :id").bind(":id", &self.client_id)
    }
}

/// A name fit to show a person: short, on one line, and with nothing invisible that could reorder it.
fn display_name(name: Option<&str>) -> String {
    let visible = |each: char| each.is_alphanumeric() || each.is_ascii_graphic();
    let words = name.unwrap_or_default().split(|each| !visible(each)).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join(" ") {
        name if name.is_empty() => "Unnamed app".to_owned(),
        name => text::excerpt(&name, 60).into_owned(),
    }
}
