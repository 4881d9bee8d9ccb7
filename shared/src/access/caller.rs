//! An authenticated caller, and what it may do.

use std::sync::Arc;

use crate::catalog::Spec;
use crate::macros::{row_id, word_enum};
use crate::projects::{ProjectHandle, ProjectId};
use crate::{Code, Error, Result, text};

row_id!(pub struct ActorId);
row_id!(pub struct CredentialId);

word_enum! {
    pub enum ActorKind { Human = "human", AiAgent = "ai_agent" }
}

word_enum! {
    /// Each role may do all that the ones before it may.
    pub enum Role { ReadOnly = "read_only", Worker = "worker", Member = "member", Admin = "admin" }
}

/// What a lease's token may call. The operations themselves keep it to that lease and its task.
const LEASE_OPERATIONS: &[&str] = &[
    "whoami",
    "get_task",
    "complete_task",
    "fail_task",
    "release_task",
    "ask_question",
    "extend_task_lease",
    "add_comment",
];

#[derive(Clone, Debug)]
pub struct Caller {
    pub actor: ActorId,
    pub name: Arc<str>,
    pub kind: ActorKind,
    /// The lowest of the actor's, its owner's and the credential's.
    pub role: Role,
    /// The person for whom an agent acts.
    pub owner: Option<ActorId>,
    /// None for a JWT, and without authentication.
    pub credential: Option<CredentialId>,
    /// A browser sign-in, which alone counts as a person. A key or token never does.
    pub in_person: bool,
    /// An OAuth grant, whose client can ask the person for a higher role.
    pub by_consent: bool,
    /// The projects that the actor, its owner and the credential all reach, if any of them is limited.
    pub scope: Option<Arc<[ProjectId]>>,
    /// The row in `leases` that the credential is confined to, if it is a lease's token.
    pub lease: Option<i64>,
    /// That lease's row in `tasks`.
    pub lease_task: Option<i64>,
    /// Read along with the credential, so that naming a project costs no round trip.
    pub directory: Arc<[ProjectHandle]>,
    /// It was read for an earlier request, so `directory` may be a few seconds old.
    pub cached: bool,
}

impl Caller {
    pub fn sees(&self, project: ProjectId) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.contains(&project))
    }

    /// An admin of every project.
    pub fn runs_the_server(&self) -> bool {
        self.role == Role::Admin && self.scope.is_none()
    }

    pub fn permit(&self, operation: &Spec) -> Result<()> {
        let name = operation.name;
        if self.lease.is_some() && !LEASE_OPERATIONS.contains(&name) {
            let allowed = text::list(LEASE_OPERATIONS);
            return Err(Code::PermissionDenied
                .because(format!("A lease's token cannot call {name}, only {allowed}.")));
        }
        self.require(operation.role, name)?;
        if operation.server_wide && self.scope.is_some() {
            return Err(Code::PermissionDenied
                .because(format!("{name} needs a credential that is not limited to projects.")));
        }
        Ok(())
    }

    /// The refusal to send as HTTP 403, on which an OAuth client asks for more. Others are better served by
    /// a tool's error, which the agent can read.
    pub(crate) fn step_up(&self, operation: &Spec) -> Option<Error> {
        self.require(operation.role, operation.name).err().filter(|_| self.by_consent)
    }

    /// Refuses `action` to a caller below `role`.
    pub fn require(&self, role: Role, action: &str) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        let message = format!("{action} needs the {role} role, and {} has {}.", self.name, self.role);
        Err(Code::PermissionDenied.because(message).with("requiredRole", role))
    }

    /// An agent that could make or become a person could pass a `human` review.
    pub(crate) fn may_manage(&self, kind: ActorKind) -> Result<()> {
        if kind == ActorKind::Human && self.kind != ActorKind::Human {
            return Err(Code::PermissionDenied
                .because("Only a person may make or change people, their keys and their sign-in links."));
        }
        Ok(())
    }
}
