//! Tasks: making, finding, showing and changing them.

mod assignee;
mod board;
mod budget;
mod bulk_update;
mod columns;
mod create;
mod creation;
mod creation_context;
mod delete;
mod edit;
mod filter;
mod get;
mod get_related;
mod insert;
mod key;
mod list;
mod list_tags;
mod move_tasks;
mod movement;
mod new_task;
mod outcome;
mod record;
mod retry;
mod review;
mod save;
pub(crate) mod search;
mod selection;
mod sorting;
mod text_edit;
mod update;
mod view;
mod words;

pub use board::{Board, Column, GetBoard};
pub(crate) use budget::Budget;
pub use bulk_update::BulkUpdate;
pub(crate) use columns::{EVERYTHING, REF, ROW, SUMMARY, TEMPLATE, VISIBLE_REF, view_sql};
pub use create::{CreateTask, CreateTasks};
pub(crate) use creation::Creation;
pub use delete::{DeleteTask, RestoreTask};
pub(crate) use filter::IS_PARKED;
pub use get::{GetTask, TaskDetail};
pub use get_related::{Attempt, Related};
pub(crate) use key::{NAMED_TASKS, TASK, deleted};
pub use key::{TaskId, TaskKey};
pub use list::{ListTasks, TaskList};
pub use list_tags::ListTags;
pub use move_tasks::MoveTasks;
pub(crate) use new_task::{KeyedTask, NewTask, clean_locks, clean_tags};
pub(crate) use outcome::Outcome;
pub(crate) use record::{SELECT_TASKS, Task, fingerprint, lane};
pub use retry::RetryTask;
pub use review::Review;
pub(crate) use review::WORKED_ON;
pub(crate) use save::{Changes, log_for_task};
pub use update::UpdateTask;
pub use view::{Blocker, TaskReply, TaskView};
pub use words::{Hold, Priority, Status, Subtasks};

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 12] = [
    Entry::of::<GetBoard>(),
    Entry::of::<ListTasks>(),
    Entry::of::<GetTask>(),
    Entry::of::<ListTags>(),
    Entry::of::<CreateTask>(),
    Entry::of::<CreateTasks>(),
    Entry::of::<UpdateTask>(),
    Entry::of::<RetryTask>(),
    Entry::of::<DeleteTask>(),
    Entry::of::<RestoreTask>(),
    Entry::of::<BulkUpdate>(),
    Entry::of::<MoveTasks>(),
];
