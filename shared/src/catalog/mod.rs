//! Every operation, declared once. Each interface is derived from this list and calls through [`Call`].

mod call;
mod coerce;
mod dispatch;
mod idempotency;
mod operation;
mod page;
pub mod schema;

pub use call::Call;
pub(crate) use call::SCOPE;
pub(crate) use idempotency::prune_requests;
pub use operation::{Arguments, Effect, Entry, Operation, Spec, Toolset};
pub(crate) use page::Page;

use crate::{access, transfer, webhooks};

/// The operations by area, in the order in which they are listed and documented.
pub static AREAS: &[(&str, &[Entry])] = &[
    ("Access", &access::OPERATIONS),
    ("Webhooks", &webhooks::OPERATIONS),
    ("Transfer", &transfer::OPERATIONS),
];

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    AREAS.iter().flat_map(|(_, entries)| *entries)
}

pub fn find(name: &str) -> Option<&'static Entry> {
    entries().find(|entry| entry.spec.name == name)
}
