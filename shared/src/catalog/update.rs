//! The rules that all updates share: only the fields given change, `clear` empties, and a version can be expected.

use crate::{Code, Result};

/// Applies one optional field of an update.
pub fn patch<T: Clone>(field: &mut Option<T>, given: &Option<T>, cleared: bool) {
    if given.is_some() || cleared {
        field.clone_from(given);
    }
}

pub fn expect_version(expected: Option<i64>, actual: i64) -> Result<()> {
    match expected {
        Some(expected) if expected != actual => Err(Code::Conflict
            .because(format!(
                "It has changed: its version is {actual}, not {expected}. Read it again, then retry."
            ))
            .with("version", actual)),
        _ => Ok(()),
    }
}
