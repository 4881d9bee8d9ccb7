//! Webhooks, delivered from the event log.

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 0] = [];
