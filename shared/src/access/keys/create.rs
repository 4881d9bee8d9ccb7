use super::KeyReply;
use crate::access::actors::Actor;
use crate::access::credential::{self, JSON, Kind, NewCredential, PROVED, TABLES};
use crate::access::limits::Limits;
use crate::access::secret::{Purpose, Secret};
use crate::catalog::prelude::*;

/// Make another key for an actor. It is shown only this once.
#[derive(Deserialize, JsonSchema)]
pub struct CreateKey {
    /// The actor
    #[schemars(extend("x-aliases" = ["actor"]))]
    name: String,
    /// What it is for
    #[schemars(length(max = 100))]
    label: Option<String>,
    #[serde(flatten)]
    limits: Limits,
}

impl Operation for CreateKey {
    const SPEC: Spec =
        Spec::new("create_key", Effect::Create, Role::Admin, (Method::POST, "/keys")).server_wide();
    type Output = KeyReply;

    async fn run(&self, call: &Call) -> Result<KeyReply> {
        let actor = Actor::managed(call, &self.name).await?;
        let projects = self.limits.resolve(call).await?;
        let key = NewCredential {
            label: self.label.as_deref(),
            role: self.limits.role,
            projects: projects.as_deref(),
            expires_at: self.limits.expires_at,
            ..NewCredential::new(Kind::Key, &actor.name)
        };
        let secret = Secret::new(&call.app, Purpose::Key);
        let mut statements = Vec::from(key.store(&call.app, &secret));
        statements.push(credential::log(
            &call.app,
            call.caller.actor,
            &NewEvent::new(EventKind::KeyCreated),
            None,
        ));
        let answer =
            call.sql(formatcp!("SELECT json_object('key', {JSON}) FROM {TABLES} WHERE t.id = {PROVED}"));
        let reply = call.create(statements, answer.bind(":hash", secret.hash())).await?;
        Ok(KeyReply { api_key: Some(secret.text), ..reply })
    }
}
