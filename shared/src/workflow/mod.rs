//! Workflows: a board's columns and the transitions between them.

mod check;
mod compile;
mod definition;
mod get;
mod routes;
mod set;
mod transition;

pub use check::CheckWorkflow;
pub use definition::{Kind, Workflow};
pub use get::GetWorkflow;
pub use routes::Move;
pub use set::SetWorkflow;
pub use transition::TransitionTask;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 4] = [
    Entry::of::<GetWorkflow>(),
    Entry::of::<CheckWorkflow>(),
    Entry::of::<SetWorkflow>(),
    Entry::of::<TransitionTask>(),
];
