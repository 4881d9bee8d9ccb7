//! The event log, and all that is read from it.

mod event;

pub(crate) use event::NewEvent;
pub use event::{EventId, EventKind};
