use super::{KeyReply, ListKeys, managed};
use crate::access::CredentialId;
use crate::access::credential::{self, must_exist};
use crate::access::limits::{Limit, Limits};
use crate::access::secret::{Purpose, Secret};
use crate::catalog::prelude::*;
use crate::text;

/// Change a key's role, projects or expiry.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateKey {
    key_id: CredentialId,
    #[serde(flatten)]
    limits: Limits,
    /// The limits to lift
    #[serde(default)]
    clear: Vec<Limit>,
}

impl Operation for UpdateKey {
    const SPEC: Spec =
        Spec::new("update_key", Effect::Destroy, Role::Admin, (Method::PATCH, "/keys/{keyId}")).server_wide();
    type Output = KeyReply;

    async fn run(&self, call: &Call) -> Result<KeyReply> {
        let key = managed(call, self.key_id).await?;
        Ok(key.update(call, &self.limits, &self.clear, EventKind::KeyUpdated).await?.into())
    }
}

/// Give a key a new secret, shown only this once. The old one stops working, with all that it signed in.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RotateKey {
    /// An actor that has one key
    #[schemars(extend("x-aliases" = ["actor"]))]
    name: Option<String>,
    key_id: Option<CredentialId>,
}

impl Operation for RotateKey {
    const SPEC: Spec =
        Spec::new("rotate_key", Effect::Destroy, Role::Admin, (Method::POST, "/keys/rotate")).server_wide();
    type Output = KeyReply;

    async fn run(&self, call: &Call) -> Result<KeyReply> {
        let key = managed(call, self.key_id(call).await?).await?;
        let secret = Secret::new(&call.app, Purpose::Key);
        let event = NewEvent::new(EventKind::KeyUpdated).with("rotated", true);
        call.write([
            must_exist(key.id),
            call.sql("DELETE FROM credentials WHERE parent = :id").bind(":id", key.id),
            call.sql("DELETE FROM secrets WHERE credential = :id").bind(":id", key.id),
            secret.store(Some(key.id)),
            credential::log(&call.app, call.caller.actor, &event, key.id),
        ])
        .await?;
        call.app.access.forget_callers();
        Ok(KeyReply { key, api_key: Some(secret.text) })
    }
}

impl RotateKey {
    async fn key_id(&self, call: &Call) -> Result<CredentialId> {
        let name = match (&self.name, self.key_id) {
            (None, Some(id)) => return Ok(id),
            (Some(name), None) => name,
            _ => return Err(Error::invalid("Give either name or keyId.")),
        };
        let list = ListKeys { name: Some(name.clone()), ..ListKeys::default() };
        match list.run(call).await?.keys.as_slice() {
            [only] => Ok(only.id),
            [] => Err(Code::NotFound.because(format!("{name} has no key. Make one with create_key."))),
            keys => Err(Error::invalid(format!(
                "{name} has several keys. Give keyId as one of: {}.",
                text::list(keys.iter().map(|key| key.id))
            ))),
        }
    }
}

/// Revoke a key, with the sessions and tokens that were made from it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevokeKey {
    key_id: CredentialId,
}

impl Operation for RevokeKey {
    const SPEC: Spec =
        Spec::new("revoke_key", Effect::Destroy, Role::Admin, (Method::DELETE, "/keys/{keyId}"))
            .server_wide();
    type Output = KeyReply;

    async fn run(&self, call: &Call) -> Result<KeyReply> {
        let key = managed(call, self.key_id).await?;
        credential::revoke(&call.app, key.id, Some(call.caller.actor), NewEvent::new(EventKind::KeyRevoked))
            .await?;
        Ok(key.into())
    }
}
