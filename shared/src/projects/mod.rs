//! Projects: the boards and queues that tasks belong to.

mod create;
mod detail;
mod directory;
mod get;
mod list;
mod project;
mod stats;
mod update;

pub use create::CreateProject;
pub(crate) use create::insert;
pub use detail::GetProjectDetail;
pub(crate) use directory::directory_sql;
pub use directory::{ProjectHandle, ProjectId};
pub use get::GetProject;
pub use list::ListProjects;
pub use project::{Config, ProjectReply, ProjectStatus, ProjectView};
pub(crate) use project::{Project, SELECT_PROJECTS, check_slug};
pub use stats::{Counts, Day, GetProjectStats, ProjectStats};
pub use update::UpdateProject;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 6] = [
    Entry::of::<ListProjects>(),
    Entry::of::<GetProject>(),
    Entry::of::<GetProjectStats>(),
    Entry::of::<GetProjectDetail>(),
    Entry::of::<CreateProject>(),
    Entry::of::<UpdateProject>(),
];
