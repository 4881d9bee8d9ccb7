//! The fixed words that describe a task.

use crate::macros::word_enum;

word_enum! {
    /// The scheduler's word for a task. The `status` column derives it from the task's column and flags.
    #[derive(Default)]
    pub enum Status {
        #[default]
        Queued = "queued" | "pending",
        Blocked = "blocked",
        Running = "running" | "in_progress",
        Waiting = "waiting",
        Review = "review",
        Completed = "completed" | "done",
        Failed = "failed",
        Cancelled = "cancelled" | "canceled",
        Deleted = "deleted",
    }
}

word_enum! {
    pub enum Priority {
        Critical = "critical" | "4" | "urgent",
        High = "high" | "3",
        Medium = "medium" | "2" | "normal",
        Low = "low" | "1",
        None = "none" | "0",
    }
}

impl Priority {
    /// 4 for critical down to 0 for none, which is how it is stored.
    pub fn rank(self) -> u32 {
        Self::None as u32 - self as u32
    }
}

word_enum! {
    /// Why the queue passes a task over.
    pub enum Hold {
        /// Someone set `hold`.
        Held = "held",
        /// A goal that has no subtasks yet.
        Unplanned = "unplanned",
        /// Released, or taken for review and given no verdict, ten times in a row.
        Releases = "releases",
        /// Rejected three times.
        Rejections = "rejections",
        /// Its import has not linked it yet.
        Importing = "importing",
    }
}

word_enum! {
    /// How a task's subtasks stand, taken together.
    pub enum Subtasks { Open = "open", Stuck = "stuck", Done = "done" }
}
