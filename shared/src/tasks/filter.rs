//! The arguments that choose tasks, for lists, the board and bulk changes.

use super::{Priority, Status, TaskKey};
use crate::catalog::prelude::*;
use crate::macros::word_enum;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Filter {
    pub project_id: Option<String>,
    #[schemars(extend("x-aliases" = ["filter"]))]
    pub status: Option<StatusFilter>,
    /// Words to search for
    #[schemars(length(max = 1000))]
    pub query: Option<String>,
    /// A board column
    pub state: Option<String>,
    /// An actor, an agentName or @me
    #[schemars(extend("x-aliases" = ["assignee"]))]
    pub assigned_to: Option<String>,
    #[schemars(length(max = 20), extend("x-aliases" = ["tag"]))]
    pub tags: Option<Vec<String>>,
    pub batch_id: Option<String>,
    pub type_id: Option<String>,
    pub parent_id: Option<TaskKey>,
    #[schemars(extend("x-rare" = true))]
    pub priority: Option<Priority>,
    #[schemars(extend("x-rare" = true))]
    pub due_before: Option<Timestamp>,
    /// false leaves out subtasks
    #[schemars(extend("x-rare" = true))]
    pub include_subtasks: Option<bool>,
    /// Only these tasks
    #[schemars(length(max = 1000), extend("x-rare" = true))]
    pub task_ids: Option<Vec<TaskKey>>,
}

/// Whether the waiting task `t` needs a person.
pub(crate) const IS_PARKED: &str = "(t.hold IN ('releases', 'rejections') OR t.subtasks = 'stuck')";

word_enum! {
    /// A status, or a group: `pending` is queued, blocked or held; `open` has not ended; `parked` needs a person.
    pub(super) enum StatusFilter {
        Queued = "queued",
        Blocked = "blocked",
        Running = "running" | "in_progress",
        Waiting = "waiting",
        Review = "review",
        Completed = "completed" | "done",
        Failed = "failed",
        Cancelled = "cancelled" | "canceled",
        Deleted = "deleted",
        Pending = "pending",
        Open = "open",
        Parked = "parked",
        All = "all",
    }
}

impl StatusFilter {
    pub fn statuses(self) -> Vec<Status> {
        use Status::{Blocked, Deleted, Queued, Review, Running, Waiting};
        match self {
            Self::Pending => vec![Queued, Blocked, Waiting],
            Self::Open => vec![Queued, Blocked, Running, Waiting, Review],
            Self::Parked => vec![Waiting],
            Self::All => Status::ALL.iter().copied().filter(|status| *status != Deleted).collect(),
            one => one.as_str().parse().into_iter().collect(),
        }
    }

    /// What the statuses alone do not say about a task `t`.
    pub fn condition(self) -> Option<&'static str> {
        match self {
            Self::Pending => Some("(t.status <> 'waiting' OR t.hold IS NOT NULL)"),
            Self::Parked => Some(IS_PARKED),
            _ => None,
        }
    }

    /// Whether few tasks are likely to have it, however large the project.
    pub fn is_rare(self) -> bool {
        matches!(self, Self::Running | Self::Review | Self::Failed | Self::Deleted)
    }
}
