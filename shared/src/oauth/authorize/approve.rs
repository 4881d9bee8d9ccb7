//! What approving a client does: an agent for the person, a grant for the agent, and a code for the client.

use super::request::{Ask, Callback};
use crate::access::actors::name_from;
use crate::access::credential::{self, Kind, NewCredential};
use crate::access::limits::project_ids;
use crate::access::secret::{Purpose, Secret};
use crate::access::{Caller, Role};
use crate::activity::{EventKind, NewEvent};
use crate::catalog::Call;
use crate::oauth::clients::Client;
use crate::oauth::params::Params;
use crate::time::minutes;
use crate::{Code, Error, Result};

pub fn agent_name(person: &Caller, client: &Client) -> String {
    format!("{}/{}", person.name, name_from(&client.name, "app"))
}

/// Returns the code.
pub async fn approve(call: &Call, callback: &Callback, ask: &Ask, form: &Params) -> Result<String> {
    let (person, client) = (&call.caller, &callback.client);
    let role: Role = form.required("role")?.parse().map_err(Error::invalid)?;
    person.require(role, "Granting that")?;
    let chosen: Vec<_> = form.all("project").map(str::to_owned).collect();
    let chosen = project_ids(call, Some(chosen.as_slice()).filter(|names| !names.is_empty())).await?;

    let agent = agent_name(person, client);
    let grant = NewCredential {
        label: Some(&client.name),
        role: Some(role),
        projects: chosen.as_deref().or(person.scope.as_deref()),
        client: Some(&client.client_id),
        ..NewCredential::new(Kind::Grant, &agent)
    };
    let code = Secret::new(&call.app, Purpose::Code).until(call.now() + minutes(5));
    let lower_roles: Vec<_> = Role::ALL.iter().filter(|other| **other < role).collect();
    let [unusable, enlist] = [UNUSABLE, ENLIST].map(|text| {
        call.sql(text).bind(":name", &agent).bind(":role", role).bind_json(":lower_roles", &lower_roles)
    });
    let [store_grant, store_code] = grant.store(&call.app, &code);
    let bind_code = call
        .sql("UPDATE secrets SET challenge = :challenge, redirect_uri = :uri WHERE hash = :hash")
        .bind(":challenge", &ask.challenge)
        .bind(":uri", &callback.uri)
        .bind(":hash", code.hash());
    let event = credential::log(&call.app, person.actor, &NewEvent::new(EventKind::GrantCreated), None);

    match call.write([unusable, enlist, store_grant, store_code, bind_code, client.keep(), event]).await {
        Err(error) if error.is_stale() => {
            Err(Code::PermissionDenied.because(format!("An admin has deactivated the agent {agent}.")))
        }
        outcome => outcome.map(|_| code.text),
    }
}

const UNUSABLE: &str =
    "INSERT INTO stale SELECT 1 FROM actors WHERE name = :name AND NOT (active AND owner IS :actor)";

/// An app that connects again is the same agent. Each grant keeps its own role, so the agent's only rises.
const ENLIST: &str = "
    INSERT INTO actors (name, kind, role, owner, created_at) VALUES (:name, 'ai_agent', :role, :actor, :now)
    ON CONFLICT DO UPDATE SET role = :role WHERE role IN (SELECT value FROM json_each(:lower_roles))";
