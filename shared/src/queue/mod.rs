//! The lease queue.

mod recover;

pub(crate) use recover::reap;
