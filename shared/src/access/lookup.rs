//! The one query that says what a credential may do.

use std::sync::Arc;
use std::time::Duration;

use const_format::formatcp;
use serde::Deserialize;

use super::secret::{self, Purpose};
use super::{ActorId, ActorKind, Caller, CredentialId, Role};
use crate::db::{Statement, sql};
use crate::projects::{self, ProjectHandle, ProjectId};
use crate::{App, Code, Result, Timestamp};

/// How long a process trusts what it last read. Streams ask again as often, so a revocation takes under 5 s.
const TRUSTED_FOR: Duration = Duration::from_secs(2);

/// What a request shows to say who it is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Proof {
    /// The hash of a key, an access token or a JWT.
    Header(String),
    /// The hash of a session's secret.
    Cookie(String),
    /// The name of an actor that needs no proof.
    Local(&'static str),
}

/// Whoever holds a credential that exists, though it may have expired.
#[derive(Clone)]
pub struct Bearer {
    pub caller: Caller,
    pub expires_at: Option<Timestamp>,
    read_at: Timestamp,
}

impl Bearer {
    pub fn unexpired(self, now: Timestamp) -> Result<Caller> {
        if self.expires_at.is_some_and(|expiry| expiry <= now) {
            return Err(Code::Unauthenticated.because("The key or token has expired."));
        }
        Ok(self.caller)
    }
}

/// Runs `read` unless it succeeded for this proof moments ago.
pub(super) async fn remembered<F: Future<Output = Result<Bearer>>>(
    app: &App,
    proof: Proof,
    read: impl FnOnce() -> F,
) -> Result<Bearer> {
    let (now, epoch) = (app.now(), app.access.epoch());
    let fresh = |(read_in, known): &(u64, Bearer)| {
        *read_in == epoch && (known.read_at..known.read_at + TRUSTED_FOR).contains(&now)
    };
    if let Some((_, mut known)) = app.access.bearers.get(&proof).filter(fresh) {
        known.caller.cached = true;
        return Ok(known);
    }
    // Boxed, or every request would carry the several kilobytes that a look-up needs.
    let bearer = Box::pin(read()).await?;
    Ok(app.access.bearers.update(proof, |_| (epoch, bearer)).1)
}

/// The actor that an unexpired secret speaks for, read afresh.
pub async fn holder(app: &App, text: &str, purpose: Purpose) -> Result<Option<Caller>> {
    Ok(by_secret(app, text, &[purpose]).await?.and_then(|bearer| bearer.unexpired(app.now()).ok()))
}

/// The bearer of a secret that has one of these purposes.
pub(super) async fn by_secret(app: &App, text: &str, purposes: &[Purpose]) -> Result<Option<Bearer>> {
    let credential = sql("SELECT c.id, c.actor, c.role, c.projects, c.lease, l.task, c.kind,
                coalesce(min(s.expires_at, c.expires_at), s.expires_at, c.expires_at) AS expires_at
         FROM secrets s JOIN credentials c ON c.id = s.credential
         LEFT JOIN credentials parent ON parent.id = c.parent
         LEFT JOIN leases l ON l.id = c.lease AND l.outcome IS NULL AND coalesce(l.expires_at > :now, 1)
         WHERE s.hash = :hash AND s.purpose IN (SELECT value FROM json_each(:purposes))
           AND c.lease IS l.id AND c.parent IS parent.id AND coalesce(parent.expires_at > :now, 1)");
    read(app, credential.bind(":hash", secret::hash(text)).bind_json(":purposes", purposes)).await
}

/// The actor whose id `find` selects, with no limits but its own.
pub(super) async fn by_actor(app: &App, find: Statement) -> Result<Option<Bearer>> {
    let credential = find.with_sql(format!(
        "SELECT NULL AS id, ({}) AS actor, NULL AS role, NULL AS projects, NULL AS lease, NULL AS task,
                NULL AS kind, NULL AS expires_at",
        find.sql
    ));
    read(app, credential).await
}

/// The projects that a credential `c`, its actor `a` and that actor's owner `o` all reach.
const SCOPE: &str = formatcp!(
    "iif({NARROWEST} IS NULL, NULL, (
       SELECT json_group_array(p.value) FROM json_each({NARROWEST}) p
       WHERE (a.projects IS NULL OR p.value IN (SELECT value FROM json_each(a.projects)))
         AND (o.projects IS NULL OR p.value IN (SELECT value FROM json_each(o.projects)))))",
    NARROWEST = "coalesce(c.projects, a.projects, o.projects)"
);

#[derive(Deserialize)]
struct Row {
    actor: ActorId,
    name: Arc<str>,
    kind: ActorKind,
    owner: Option<ActorId>,
    role: Role,
    owner_role: Option<Role>,
    credential_role: Option<Role>,
    credential: Option<CredentialId>,
    in_person: bool,
    by_consent: bool,
    lease: Option<i64>,
    task: Option<i64>,
    expires_at: Option<Timestamp>,
    scope: Option<Arc<[ProjectId]>>,
    directory: Arc<[ProjectHandle]>,
}

async fn read(app: &App, credential: Statement) -> Result<Option<Bearer>> {
    let read_at = app.now();
    let find = credential.with_sql(format!(
        "SELECT *, {directory} AS directory FROM (
           SELECT c.actor, a.name, a.kind, a.owner, a.role, o.role AS owner_role, c.role AS credential_role,
                  c.id AS credential, c.kind IS 'session' AS in_person, c.kind IS 'grant' AS by_consent,
                  c.lease, c.task, c.expires_at, {SCOPE} AS scope
           FROM ({credential}) c JOIN actors a ON a.id = c.actor LEFT JOIN actors o ON o.id = a.owner
           WHERE a.active AND coalesce(o.active, 1)) bearer",
        directory = projects::directory_sql("bearer.scope"),
        credential = credential.sql,
    ));
    let [found] = app.read([find.bind(":now", read_at)]).await?;
    Ok(found.first()?.map(|row: Row| {
        let caller = Caller {
            actor: row.actor,
            name: row.name,
            kind: row.kind,
            role: [row.owner_role, row.credential_role].into_iter().flatten().fold(row.role, Role::min),
            owner: row.owner,
            credential: row.credential,
            in_person: row.in_person,
            by_consent: row.by_consent,
            scope: row.scope,
            lease: row.lease,
            lease_task: row.task,
            directory: row.directory,
            cached: false,
        };
        Bearer { caller, expires_at: row.expires_at, read_at }
    }))
}
