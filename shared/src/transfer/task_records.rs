//! A task with all that belongs to it. People appear by name, and other tasks by key.

use super::record;
use crate::catalog::prelude::*;
use crate::links::{AttachmentKind, LinkKind};
use crate::macros::word_enum;
use crate::task_types::template::Variables;
use crate::tasks::{Hold, Priority, Review};
use crate::workflow::Kind;

record! {
    #[derive(Default)]
    #[schemars(extend("x-unlisted" = true))]
    pub struct TaskRecord {
        /// Identifies it in this project, in this import and later ones. A UUID becomes its id, if that is free.
        #[schemars(length(min = 1, max = 500))]
        pub key: String,
        /// The number in its ref, unless the project is past that
        #[schemars(range(max = 1_000_000_000))]
        pub number: Option<u32>,
        #[schemars(length(max = 500))]
        pub title: Option<String>,
        pub instructions: Option<String>,
        #[schemars(length(max = 100), inner(length(min = 1, max = 2000)))]
        pub criteria: Vec<String>,
        /// Its column. Where the project has no such column, `kind` chooses one.
        pub state: Option<String>,
        pub kind: Option<Kind>,
        pub failed: bool,
        pub hold: Option<Hold>,
        pub priority: Option<Priority>,
        #[schemars(length(max = 20), inner(length(max = 64)))]
        pub tags: Vec<String>,
        #[schemars(length(max = 50), inner(length(max = 256)))]
        pub locks: Vec<String>,
        #[schemars(length(max = 200))]
        pub batch_id: Option<String>,
        pub assignee: Option<String>,
        /// The key of a task that comes earlier
        pub parent: Option<String>,
        /// How many ancestors it has
        pub depth: Option<u32>,
        pub task_type: Option<String>,
        pub template_version: Option<u32>,
        pub variables: Option<Variables>,
        #[schemars(range(max = 10))]
        pub max_retries: Option<u32>,
        #[schemars(range(min = 1, max = 1440))]
        pub lease_minutes: Option<u32>,
        pub attempts: Option<u32>,
        pub releases: Option<u32>,
        pub rejections: Option<u32>,
        pub review: Option<Review>,
        pub approved: bool,
        pub self_completed: bool,
        pub worker: Option<String>,
        pub agent_name: Option<String>,
        pub result: Option<Json>,
        pub outputs: Option<Json>,
        pub error: Option<String>,
        pub checkpoint: Option<Json>,
        pub created_by: Option<String>,
        pub created_at: Option<Timestamp>,
        pub updated_at: Option<Timestamp>,
        pub queued_at: Option<Timestamp>,
        pub not_before: Option<Timestamp>,
        pub due_at: Option<Timestamp>,
        pub started_at: Option<Timestamp>,
        pub completed_at: Option<Timestamp>,
        pub deleted_at: Option<Timestamp>,
        /// Written by link_imported_tasks
        pub links: Vec<LinkRecord>,
        /// The topics in its brief
        pub research: Vec<String>,
        pub comments: Vec<CommentRecord>,
        pub attachments: Vec<AttachmentRecord>,
        pub questions: Vec<QuestionRecord>,
        pub leases: Vec<AttemptRecord>,
        pub history: Vec<EventRecord>,
    }
}

record! {
    pub struct LinkRecord {
        pub kind: LinkKind,
        /// A key in the same project, or any task's id
        pub target: String,
        pub created_by: Option<String>,
        pub created_at: Option<Timestamp>,
    }
}

word_enum! {
    pub enum CommentKind { Comment = "comment", Feedback = "feedback" }
}

record! {
    #[derive(Default)]
    pub struct CommentRecord {
        pub kind: Option<CommentKind>,
        pub author: Option<String>,
        pub agent_name: Option<String>,
        pub body: String,
        pub created_at: Option<Timestamp>,
        pub edited_at: Option<Timestamp>,
    }
}

record! {
    pub struct AttachmentRecord {
        pub kind: AttachmentKind,
        #[schemars(length(min = 1, max = 2000))]
        pub reference: String,
        #[schemars(length(max = 200))]
        pub label: Option<String>,
        pub created_by: Option<String>,
        pub created_at: Option<Timestamp>,
    }
}

record! {
    pub struct QuestionRecord {
        pub question: String,
        pub options: Vec<String>,
        pub asked_by: Option<String>,
        pub agent_name: Option<String>,
        pub asked_at: Timestamp,
        pub answer: Option<String>,
        pub answered_by: Option<String>,
        pub answered_at: Option<Timestamp>,
    }
}

word_enum! {
    pub enum Purpose { Work = "work", Review = "review" }
}

record! {
    /// A lease, without its secret. One with no outcome is still running.
    pub struct AttemptRecord {
        pub actor: String,
        pub agent_name: Option<String>,
        pub purpose: Purpose,
        pub from_state: String,
        pub work_state: String,
        pub to_state: Option<String>,
        pub started_at: Timestamp,
        pub duration_millis: u32,
        pub expires_at: Option<Timestamp>,
        pub outcome: Option<String>,
        pub ended_at: Option<Timestamp>,
        pub no_retry: bool,
        pub not_before: Option<Timestamp>,
        pub note: Option<String>,
    }
}

record! {
    pub struct EventRecord {
        pub at: Timestamp,
        pub kind: EventKind,
        pub actor: Option<String>,
        pub agent_name: Option<String>,
        pub state: Option<String>,
        pub status: Option<crate::tasks::Status>,
        #[schemars(extend("x-verbatim" = true))]
        pub data: Option<Variables>,
        /// `data` speaks of another project, so only callers who see every project get it
        pub confidential: bool,
    }
}

impl TaskRecord {
    /// The keys of the tasks that it depends on.
    pub fn dependencies(&self) -> impl Iterator<Item = &String> {
        self.links.iter().filter(|link| link.kind == LinkKind::DependsOn).map(|link| &link.target)
    }

    pub(super) fn live_lease(&self) -> Option<&AttemptRecord> {
        self.leases.iter().find(|lease| lease.outcome.is_none())
    }
}

impl LinkRecord {
    pub fn new(kind: LinkKind, target: String) -> Self {
        Self { kind, target, created_by: None, created_at: None }
    }
}
