use super::{Actor, JSON, NAME_CHARS, add_identities, explain, is_name};
use crate::access::credential::{self, Kind, NewCredential, PROVED};
use crate::access::identity::Identity;
use crate::access::limits::project_ids;
use crate::access::secret::{Purpose, Secret};
use crate::access::{ActorId, ActorKind, CredentialId};
use crate::catalog::prelude::*;

/// Add a person or an agent, with a first key. The key is shown only this once.
#[derive(Deserialize, JsonSchema)]
pub struct CreateActor {
    /// Letters, digits, - _ and . An agent named ana/ci belongs to the person ana
    name: String,
    /// Default ai_agent
    #[serde(rename = "type")]
    kind: Option<ActorKind>,
    /// Default member
    role: Option<Role>,
    /// The only projects it reaches, however it signs in
    #[schemars(length(max = 100))]
    projects: Option<Vec<String>>,
    /// The upstream accounts and JWT subjects that are this actor
    #[serde(default)]
    #[schemars(length(max = 20), extend("x-aliases" = ["email"]))]
    identities: Vec<Identity>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewActor {
    actor: Actor,
    key_id: CredentialId,
    /// Absent from the answer to a repeated requestId.
    api_key: Option<String>,
}

impl Operation for CreateActor {
    const SPEC: Spec =
        Spec::new("create_actor", Effect::Create, Role::Admin, (Method::POST, "/actors")).server_wide();
    type Output = NewActor;

    async fn run(&self, call: &Call) -> Result<NewActor> {
        let (kind, role) = (self.kind.unwrap_or(ActorKind::AiAgent), self.role.unwrap_or(Role::Member));
        call.caller.may_manage(kind)?;
        let insert = call
            .sql(
                "INSERT INTO actors (name, kind, role, owner, projects, created_at)
                 VALUES (:name, :kind, :role, :owner, :projects, :now)",
            )
            .bind(":name", &self.name)
            .bind(":kind", kind)
            .bind(":role", role)
            .bind(":owner", self.owner(call, kind).await?)
            .bind_json(":projects", &project_ids(call, self.projects.as_deref()).await?);
        let created = (NewEvent::new(EventKind::ActorCreated).with("name", &self.name))
            .with("type", kind)
            .with("role", role)
            .with("projects", &self.projects);
        let key = Secret::new(&call.app, Purpose::Key);

        let mut statements =
            vec![insert, add_identities(&self.name, &self.identities), created.log(call, None)];
        statements.extend(NewCredential::new(Kind::Key, &self.name).store(&call.app, &key));
        statements.push(credential::log(
            &call.app,
            call.caller.actor,
            &NewEvent::new(EventKind::KeyCreated),
            None,
        ));
        let answer = call.sql(formatcp!(
            "SELECT json_object('actor', {JSON}, 'keyId', {PROVED}) FROM actors t WHERE t.name = :name"
        ));
        let answer = answer.bind(":name", &self.name).bind(":hash", key.hash());
        Ok(NewActor { api_key: Some(key.text), ..call.create(statements, answer).await.map_err(explain)? })
    }
}

impl CreateActor {
    /// Checks the name, and finds the person that it begins with.
    async fn owner(&self, call: &Call, kind: ActorKind) -> Result<Option<ActorId>> {
        if !self.name.splitn(2, '/').all(is_name) {
            return Err(Error::invalid(format!(
                "name: use up to {NAME_CHARS} ASCII letters, digits, - _ and . and begin with a letter or digit."
            )));
        }
        let Some((owner, _)) = self.name.split_once('/') else { return Ok(None) };
        let owner = Actor::named(call, owner).await?;
        if (owner.kind, kind) != (ActorKind::Human, ActorKind::AiAgent) {
            return Err(Error::invalid("name: only a person's agent has a slash, as in ana/ci."));
        }
        Ok(Some(owner.id))
    }
}
