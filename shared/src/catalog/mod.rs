//! Every operation, declared once. Each interface is derived from this list and calls through [`Call`].

mod call;
pub mod coerce;
mod dispatch;
mod idempotency;
mod operation;
mod page;
pub(crate) mod prelude;
pub mod schema;
mod update;

pub use call::Call;
pub(crate) use call::SCOPE;
pub(crate) use coerce::query_arguments;
pub(crate) use idempotency::prune_requests;
pub use operation::{Arguments, Effect, Entry, Operation, Spec, Toolset};
pub(crate) use page::{Order, Page};
pub(crate) use update::{expect_version, patch};

use crate::{
    Error, Result, access, activity, links, planning, projects, queue, system, task_types, tasks, transfer,
    webhooks, workflow,
};

/// The operations by area, in the order in which they are listed and documented.
pub static AREAS: &[(&str, &[Entry])] = &[
    ("System", &system::OPERATIONS),
    ("Projects", &projects::OPERATIONS),
    ("Task types", &task_types::OPERATIONS),
    ("Tasks", &tasks::OPERATIONS),
    ("Queue", &queue::OPERATIONS),
    ("Workflow", &workflow::OPERATIONS),
    ("Links", &links::OPERATIONS),
    ("Planning", &planning::OPERATIONS),
    ("Activity", &activity::OPERATIONS),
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

/// [`find`] for a name that our own code gives.
pub(crate) fn named(name: &str) -> Result<&'static Entry> {
    find(name).ok_or_else(|| Error::internal(format_args!("{name} is not in the catalog")))
}
