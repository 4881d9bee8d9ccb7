//! Task types: templates for making many tasks of one shape.

mod create;
mod list;
mod task_type;
pub mod template;
mod update;

pub use create::CreateTaskType;
pub use list::ListTaskTypes;
pub use task_type::{DuplicateHandling, TaskType, TaskTypeId};
pub(crate) use task_type::{SELECT_TASK_TYPES, unknown_type};
pub use update::UpdateTaskType;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 3] =
    [Entry::of::<ListTaskTypes>(), Entry::of::<CreateTaskType>(), Entry::of::<UpdateTaskType>()];
