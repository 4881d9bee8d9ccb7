//! An authenticated caller, and what it may do.

use std::sync::Arc;

use serde::Deserialize;

use crate::catalog::Spec;
use crate::macros::{row_id, word_enum};
use crate::projects::{ProjectHandle, ProjectId};
use crate::{Code, Result};

row_id!(pub struct ActorId);
row_id!(pub struct CredentialId);

word_enum! {
    pub enum ActorKind { Human = "human", AiAgent = "ai_agent" }
}

word_enum! {
    /// Each role may do all that the ones before it may.
    pub enum Role { ReadOnly = "read_only", Worker = "worker", Member = "member", Admin = "admin" }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Caller {
    pub actor: ActorId,
    pub name: Arc<str>,
    pub kind: ActorKind,
    pub role: Role,
    /// The person for whom an agent acts.
    pub owner: Option<ActorId>,
    pub credential: CredentialId,
    /// A browser sign-in, which alone counts as a person. A key or token never does.
    #[serde(default)]
    pub in_person: bool,
    /// The projects that the credential is limited to, if it is.
    pub scope: Option<Arc<[ProjectId]>>,
    /// Read along with the credential, so that naming a project costs no round trip.
    #[serde(default)]
    pub directory: Arc<[ProjectHandle]>,
    /// It was read for an earlier request, so `directory` may be a few seconds old.
    #[serde(default)]
    pub cached: bool,
}

impl Caller {
    pub fn sees(&self, project: ProjectId) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.contains(&project))
    }

    pub fn permit(&self, operation: &Spec) -> Result<()> {
        self.require(operation.role, operation.name)?;
        if operation.server_wide && self.scope.is_some() {
            let name = operation.name;
            return Err(Code::PermissionDenied
                .because(format!("{name} needs a credential that is not limited to projects.")));
        }
        Ok(())
    }

    /// Refuses `action` to a caller below `role`.
    pub fn require(&self, role: Role, action: &str) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        let message = format!("{action} needs the {role} role, and {} has {}.", self.name, self.role);
        Err(Code::PermissionDenied.because(message).with("requiredRole", role))
    }
}
