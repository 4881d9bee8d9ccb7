//! Other tools' words for statuses and priorities.

use taskyard_core::tasks::{Hold, Priority};
use taskyard_core::transfer::TaskRecord;
use taskyard_core::workflow::Kind;

use super::source::Source;

/// Lower case, with only letters and digits, so that `In Progress` and `in-progress` are one word.
pub fn plain(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A word that is not known here may still name one of the project's columns, which the server decides.
pub fn set_status(task: &mut TaskRecord, status: Option<&str>) {
    let Some(status) = status else { return };
    let word = plain(status);
    task.state = Some(status.trim().to_owned());
    task.failed = word == "failed";
    task.kind = match word.as_str() {
        "todo"
        | "pending"
        | "open"
        | "queued"
        | "backlog"
        | "new"
        | "ready"
        | "notstarted"
        | "unstarted"
        | "planned"
        | "reopened"
        | "selectedfordevelopment"
        | "failed" => Some(Kind::Queued),
        "running" | "started" | "active" | "wip" | "hooked" => Some(Kind::Running),
        "done" | "completed" | "complete" | "closed" | "resolved" | "finished" => Some(Kind::Completed),
        "cancelled" | "canceled" | "wontdo" | "wontfix" | "duplicate" | "archived" => Some(Kind::Cancelled),
        "blocked" | "deferred" | "waiting" | "onhold" | "paused" | "draft" | "triage" | "pinned" => {
            Some(Kind::Waiting)
        }
        other => Kind::suggested_by(other),
    };
}

/// The priority this many steps below the highest.
pub fn below_highest(steps: u32) -> Priority {
    Priority::ALL.get(steps as usize).copied().unwrap_or(Priority::None)
}

impl Source {
    pub fn priority(&mut self, key: &str, word: Option<&str>) -> Option<Priority> {
        let word = word?;
        let priority = match plain(word).as_str() {
            "critical" | "urgent" | "highest" | "blocker" => Priority::Critical,
            "high" | "major" => Priority::High,
            "medium" | "med" | "normal" => Priority::Medium,
            "low" | "minor" => Priority::Low,
            "none" | "nopriority" | "lowest" | "trivial" => Priority::None,
            _ => {
                self.notes.add(format!("The priority {word:?} is not known, so it is medium."), key);
                return None;
            }
        };
        Some(priority)
    }
}

/// Parks a task in the queue's own column, whatever columns the project has.
pub fn hold(task: &mut TaskRecord) {
    (task.state, task.kind, task.hold) = (None, Some(Kind::Queued), Some(Hold::Held));
}
