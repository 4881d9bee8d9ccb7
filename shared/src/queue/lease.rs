//! Leases, their ids and their holders.

use std::str::FromStr;

use crate::App;
use crate::access::{ActorId, ActorKind};
use crate::catalog::prelude::*;
use crate::tasks::TaskId;

/// `<row>-<secret>`. The row finds the lease with no index; the secret keeps one agent from using another's by a slip.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(description = "")]
pub struct LeaseId {
    pub row: i64,
    pub secret: String,
}

impl FromStr for LeaseId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .trim()
            .split_once('-')
            .and_then(|(row, secret)| Some((row.parse().ok()?, secret.to_owned())));
        parts
            .map(|(row, secret)| Self { row, secret })
            .ok_or("that is not a leaseId; give the one that the claim returned")
    }
}

impl TryFrom<String> for LeaseId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A lease as its holder sees it.
#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    pub lease_id: Option<String>,
    #[serde(rename(deserialize = "holderName"))]
    pub agent_name: Option<String>,
    #[serde(rename(deserialize = "heldUntil"))]
    pub lease_expires_at: Option<Timestamp>,
}

impl Lease {
    /// Of the lease `l`, named so that they can share a row with a task's columns.
    pub(crate) const COLUMNS: &str =
        "l.id || '-' || l.secret AS leaseId, l.agent AS holderName, l.expires_at AS heldUntil";
}

/// Who is taking a lease.
#[derive(Clone)]
pub(crate) struct Claimant {
    /// None for a person, whose lease never expires.
    pub agent: Option<String>,
    pub secret: String,
}

impl Claimant {
    /// With no name it gets a unique one, so that parallel agents on one credential never resume each other's work.
    pub fn agent(app: &App, name: Option<&str>) -> Self {
        let name = name.map_or_else(|| format!("agent-{}", random_word::<10>(app)), str::to_owned);
        Self { agent: Some(name), secret: random_word::<8>(app) }
    }

    /// Whoever moves a card into a running column.
    pub fn moving(call: &Call, name: Option<&str>) -> Self {
        let claimant = Self::agent(&call.app, name);
        Self { agent: claimant.agent.filter(|_| call.caller.kind == ActorKind::AiAgent), ..claimant }
    }
}

fn random_word<const LETTERS: usize>(app: &App) -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
    app.random::<LETTERS>().iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}

/// How long a lease on the task `t` in the project `p` lasts.
pub(super) const DURATION: &str = "(coalesce(t.lease_minutes, p.lease_minutes) * 60000)";

/// Leases one task that the batch has already checked and guarded.
pub(crate) fn lease_for(call: &Call, task: TaskId, (state, claimant): &(String, Claimant)) -> Statement {
    call.sql(formatcp!(
        "INSERT INTO leases (secret, task, project, actor, agent, purpose, from_state, work_state, started_at, duration, expires_at)
         SELECT :secret, t.id, p.id, :actor, :agent, 'work', t.state, :state, :now, {DURATION},
           iif(:agent IS NULL, NULL, :now + {DURATION})
         FROM tasks t JOIN projects p ON p.id = t.project WHERE t.id = :task"
    ))
    .bind(":task", task)
    .bind(":state", state)
    .bind(":agent", &claimant.agent)
    .bind(":secret", &claimant.secret)
}

/// The live lease on a task, as a change to that task sees it.
#[derive(Clone, Deserialize)]
pub(crate) struct Holder {
    pub lease: i64,
    pub actor: ActorId,
    pub agent: Option<String>,
    pub from_state: String,
    name: String,
    expires_at: Option<Timestamp>,
}

impl Holder {
    /// Of the lease `l`.
    pub const JSON: &str =
        "json_object('lease', l.id, 'actor', l.actor, 'agent', l.agent, 'from_state', l.from_state,
        'expires_at', l.expires_at, 'name', (SELECT name FROM actors WHERE id = l.actor))";

    pub fn has_lapsed(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now)
    }

    pub fn in_the_way(&self, task: &str) -> Error {
        let agent = self.agent.as_ref().map(|agent| format!(" (as {agent})")).unwrap_or_default();
        let until = self.expires_at.map(|expiry| format!(" until {expiry}")).unwrap_or_default();
        Code::Conflict
            .because(format!("{task} is held by {}{agent}{until}. Leave it to its holder.", self.name))
    }
}
