//! Making, showing and revoking credentials, whatever their kind.

use super::limits::{Limit, Limits};
use super::secret::{Secret, hash};
use super::shown::{PROJECT_NAMES, written};
use super::{ActorId, CredentialId};
use crate::App;
use crate::catalog::prelude::*;
use crate::db::sql;
use crate::macros::word_enum;
use crate::projects::ProjectId;

word_enum! {
    pub enum Kind { Key = "key", Grant = "grant", Link = "link", Session = "session", Lease = "lease" }
}

pub struct NewCredential<'a> {
    pub kind: Kind,
    /// By name, since the same batch may be making the actor.
    pub actor: &'a str,
    pub label: Option<&'a str>,
    pub role: Option<Role>,
    pub projects: Option<&'a [ProjectId]>,
    pub expires_at: Option<Timestamp>,
    /// It ends with this credential, and has its role and projects unless given its own.
    pub parent: Option<CredentialId>,
    pub client: Option<&'a str>,
    pub lease: Option<i64>,
}

impl<'a> NewCredential<'a> {
    pub fn new(kind: Kind, actor: &'a str) -> Self {
        Self {
            kind,
            actor,
            label: None,
            role: None,
            projects: None,
            expires_at: None,
            parent: None,
            client: None,
            lease: None,
        }
    }

    /// The statements that store it with its first secret.
    pub fn store(&self, app: &App, secret: &Secret) -> [Statement; 2] {
        let insert = sql(
            "INSERT INTO credentials (kind, actor, label, role, projects, parent, client, lease, created_at, expires_at)
             SELECT :kind, a.id, :label, coalesce(:role, p.role), coalesce(:projects, p.projects),
                    coalesce(p.parent, :parent), :client, :lease, :now, :expires_at
             FROM (SELECT (SELECT id FROM actors WHERE name = :name) AS id) a
             LEFT JOIN credentials p ON p.id = :parent",
        );
        let insert = insert
            .bind(":kind", self.kind)
            .bind(":name", self.actor)
            .bind(":label", self.label)
            .bind(":role", self.role)
            .bind_json(":projects", &self.projects)
            .bind(":parent", self.parent)
            .bind(":client", self.client)
            .bind(":lease", self.lease)
            .bind(":now", app.now())
            .bind(":expires_at", self.expires_at);
        [insert, secret.store(None)]
    }
}

/// A key or a grant, as it is shown.
#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub id: CredentialId,
    pub actor: String,
    pub label: Option<String>,
    pub client_id: Option<String>,
    pub role: Option<Role>,
    pub projects: Option<Vec<String>>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

/// SQL for the JSON of a [`Credential`], given [`TABLES`]. The patch drops its nulls.
pub const JSON: &str = formatcp!(
    "json_patch(json_object(), json_object(
       'id', t.id, 'actor', a.name, 'label', t.label, 'clientId', t.client, 'role', t.role,
       'projects', {PROJECT_NAMES}, 'createdAt', {}, 'expiresAt', {}))",
    written!("t.created_at"),
    written!("t.expires_at")
);
pub const TABLES: &str = "credentials t JOIN actors a ON a.id = t.actor";
/// SQL for the id of the credential that the secret `:hash` proves.
pub const PROVED: &str = "(SELECT credential FROM secrets WHERE hash = :hash)";

impl Credential {
    /// Changes its limits. The sessions and lease tokens that it made copied the old ones, so they end.
    pub async fn update(
        &self,
        call: &Call,
        limits: &Limits,
        clear: &[Limit],
        event: EventKind,
    ) -> Result<Self> {
        let statements = [
            must_exist(self.id),
            limits.update(call, clear).await?,
            sql("DELETE FROM credentials WHERE parent = :id"),
            sql(formatcp!("SELECT {JSON} FROM {TABLES} WHERE t.id = :id")),
            log(&call.app, call.caller.actor, &NewEvent::new(event), self.id),
        ];
        let [_, _, _, updated, _] = call.write(statements.map(|each| each.bind(":id", self.id))).await?;
        call.app.access.forget_callers();
        updated.scalar()
    }
}

pub fn must_exist(id: CredentialId) -> Statement {
    sql("INSERT INTO stale SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM credentials WHERE id = :id)")
        .bind(":id", id)
}

/// Guards a batch against the secret having been spent, rotated or revoked since it was read.
pub fn must_prove(secret: &str) -> Statement {
    sql(formatcp!("INSERT INTO stale SELECT 1 WHERE {PROVED} IS NULL")).bind(":hash", hash(secret))
}

pub async fn revoke(app: &App, id: CredentialId, by: Option<ActorId>, event: NewEvent) -> Result<()> {
    app.write([log(app, by, &event, id), sql("DELETE FROM credentials WHERE id = :id").bind(":id", id)])
        .await?;
    app.access.forget_callers();
    app.ports.wakeups.notify();
    Ok(())
}

/// Logs an event that describes a credential as it is by then: with no `id`, the one just stored.
pub fn log(
    app: &App,
    by: impl Into<Option<ActorId>>,
    event: &NewEvent,
    id: impl Into<Option<CredentialId>>,
) -> Statement {
    let insert = sql(formatcp!(
        "INSERT INTO events (at, kind, actor, data)
         SELECT :now, :kind, :by, json_set(coalesce(:data, json_object()), '$.credential', {JSON})
         FROM {TABLES} WHERE t.id = coalesce(:id, (SELECT max(id) FROM credentials))"
    ));
    event.bind(insert).bind(":now", app.now()).bind(":by", by.into()).bind(":id", id.into())
}
