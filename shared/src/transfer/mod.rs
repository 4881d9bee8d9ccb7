//! Import and export. The command line reads and writes the files; these operations move their records.
//!
//! An import makes three passes over a file, each in chunks: `import_tasks` as a dry run, `import_tasks`, and
//! `link_imported_tasks`. Every call can be repeated, so running an import again resumes it.

mod arrange;
mod destination;
mod existing;
mod export;
mod import;
mod insert;
mod link;
mod older;
mod placement;
mod project_records;
mod tables;
mod task_records;

pub use arrange::arrange;
pub use export::{ExportProject, ExportTasks, ExportedTasks};
pub use import::{ImportTasks, Imported};
pub use link::{LinkImportedTasks, Linked};
pub use older::OlderTasks;
pub use project_records::{ActorRecord, ProjectRecord, ProjectRecords, ResearchRecord, TaskTypeRecord};
pub use task_records::{AttachmentRecord, AttemptRecord, CommentRecord, LinkRecord, TaskRecord};

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 4] = [
    Entry::of::<ExportProject>(),
    Entry::of::<ExportTasks>(),
    Entry::of::<ImportTasks>(),
    Entry::of::<LinkImportedTasks>(),
];

/// A record as files and calls carry it: camelCase, with whatever is empty left out.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[serde_with::apply(
            Option => #[serde(skip_serializing_if = "Option::is_none")],
            Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
            bool => #[serde(default, skip_serializing_if = "std::ops::Not::not")],
        )]
        #[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name { $($fields)* }
    };
}

use record;
