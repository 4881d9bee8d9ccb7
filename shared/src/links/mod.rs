//! What hangs on a task: comments, attachments, and links to other tasks.

mod add_dependency;
mod attachments;
mod comments;
pub(crate) mod cycles;
pub(crate) mod dependencies;
mod graph;
mod list_dependencies;
mod remove_dependency;

pub use add_dependency::AddDependency;
pub(crate) use attachments::SELECT_ATTACHMENTS;
pub use attachments::{AddAttachment, Attachment, AttachmentKind, ListAttachments, RemoveAttachment};
pub use comments::{AddComment, Comment, ListComments, UpdateComment};
pub(crate) use comments::{NewComment, SELECT_COMMENTS};
pub use dependencies::LinkKind;
pub use graph::{DependencyGraph, GetDependencyGraph};
pub(crate) use list_dependencies::SELECT_DEPENDENCIES;
pub use list_dependencies::{Dependency, ListDependencies};
pub use remove_dependency::RemoveDependency;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 10] = [
    Entry::of::<ListComments>(),
    Entry::of::<AddComment>(),
    Entry::of::<UpdateComment>(),
    Entry::of::<ListDependencies>(),
    Entry::of::<GetDependencyGraph>(),
    Entry::of::<AddDependency>(),
    Entry::of::<RemoveDependency>(),
    Entry::of::<ListAttachments>(),
    Entry::of::<AddAttachment>(),
    Entry::of::<RemoveAttachment>(),
];
