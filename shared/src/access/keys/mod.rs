//! API keys.

mod change;
mod create;
mod list;

pub use change::{RevokeKey, RotateKey, UpdateKey};
pub use create::CreateKey;
pub use list::ListKeys;

use super::credential::{Credential, JSON, TABLES};
use super::{ActorKind, CredentialId};
use crate::catalog::prelude::*;

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyReply {
    pub key: Credential,
    /// The secret, when it is new. Absent from the answer to a repeated requestId.
    pub api_key: Option<String>,
}

impl From<Credential> for KeyReply {
    fn from(key: Credential) -> Self {
        Self { key, api_key: None }
    }
}

/// The key with this id, if the caller may change it.
async fn managed(call: &Call, id: CredentialId) -> Result<Credential> {
    #[derive(Deserialize)]
    struct Row {
        key: Credential,
        holder: ActorKind,
        configured: bool,
    }
    let find = call.sql(formatcp!(
        "SELECT {JSON} AS key, a.kind AS holder, t.kind = 'admin_key' AS configured
         FROM {TABLES} WHERE t.id = :id AND t.kind IN ('key', 'admin_key')"
    ));
    let [found] = call.read([find.bind(":id", id)]).await?;
    let row: Row = (found.first()?)
        .ok_or_else(|| Code::NotFound.because(format!("There is no key {id}. list_keys shows them all.")))?;
    call.caller.may_manage(row.holder)?;
    if row.configured {
        // The next process to start would put it back.
        return Err(Error::invalid(
            "That key is TASKYARD_ADMIN_KEY. Change the setting, or deactivate the actor admin.",
        ));
    }
    Ok(row.key)
}
