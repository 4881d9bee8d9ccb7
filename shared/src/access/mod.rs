//! Who may do what: actors, roles and credentials.

pub(crate) mod actors;
mod address;
mod authenticate;
mod bootstrap;
mod caller;
mod challenge;
pub(crate) mod cookies;
pub(crate) mod credential;
pub(crate) mod fetch;
pub(crate) mod grants;
pub(crate) mod identity;
pub(crate) mod jwt;
mod jwt_signatures;
pub(crate) mod keys;
mod lease_token;
pub(crate) mod limits;
pub(crate) mod lookup;
mod memory;
mod no_auth;
mod prune;
mod rate_limit;
pub(crate) mod secret;
pub(crate) mod sessions;
pub(crate) mod settings;
pub(crate) mod shown;
pub(crate) mod sign_in_link;

pub(crate) use authenticate::{authenticate, authorization};
pub(crate) use bootstrap::bootstrap;
pub use caller::{ActorId, ActorKind, Caller, CredentialId, Role};
pub(crate) use challenge::{RESOURCE_METADATA, refuse, returning, to_sign_in, toolset_at};
pub(crate) use memory::Memory;
pub use no_auth::check_listener;
pub(crate) use prune::prune;
pub(crate) use rate_limit::limit_rate;
pub use settings::{ADMIN_KEY, SETTINGS, Settings};
pub use sign_in_link::admin_sign_in_link;

use crate::catalog::Entry;
use crate::oauth::clients;

pub(crate) static OPERATIONS: [Entry; 17] = [
    Entry::of::<actors::ListActors>(),
    Entry::of::<actors::GetActor>(),
    Entry::of::<actors::CreateActor>(),
    Entry::of::<actors::UpdateActor>(),
    Entry::of::<sign_in_link::CreateSignInLink>(),
    Entry::of::<keys::ListKeys>(),
    Entry::of::<keys::CreateKey>(),
    Entry::of::<keys::UpdateKey>(),
    Entry::of::<keys::RotateKey>(),
    Entry::of::<keys::RevokeKey>(),
    Entry::of::<lease_token::CreateLeaseToken>(),
    Entry::of::<grants::ListGrants>(),
    Entry::of::<grants::UpdateGrant>(),
    Entry::of::<grants::RevokeGrant>(),
    Entry::of::<clients::ListClients>(),
    Entry::of::<clients::CreateClient>(),
    Entry::of::<clients::DeleteClient>(),
];
