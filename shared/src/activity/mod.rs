//! The event log, and all that is read from it.

mod event;
mod feed;
mod list_events;
mod notifications;

pub(crate) use event::NewEvent;
pub use event::{EventId, EventKind};
pub use feed::Event;
pub(crate) use feed::{LAST_EVENT, SELECT_EVENTS, events_sql, follow, last_event};
pub use list_events::ListEvents;
pub(crate) use notifications::{Notifications, ScanMarks, look_for_notifications, take_notifications};

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 1] = [Entry::of::<ListEvents>()];
