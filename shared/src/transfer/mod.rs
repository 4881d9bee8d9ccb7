//! Import and export.

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 0] = [];
