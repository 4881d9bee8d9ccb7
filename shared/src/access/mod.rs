//! Who may do what: actors, roles and credentials.

mod authenticate;
mod bootstrap;
mod caller;
mod settings;

pub(crate) use authenticate::{Memory, authenticate, prune, refuse};
pub(crate) use bootstrap::bootstrap;
pub use caller::{ActorId, ActorKind, Caller, CredentialId, Role};
pub use settings::{ADMIN_KEY, SETTINGS, Settings};

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 0] = [];
