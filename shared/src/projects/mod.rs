//! Projects: the boards and queues that tasks belong to.

mod directory;

pub(crate) use directory::directory_sql;
pub use directory::{ProjectHandle, ProjectId};
