//! The fields that `update_task` and `bulk_update` both set.

use super::assignee::Assignee;
use super::{Hold, Priority, Review, Task, clean_locks, clean_tags};
use crate::catalog::patch;
use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::projects::Project;

const MAX_TAGS: usize = 20;

word_enum! {
    pub(super) enum Clearable {
        Assignee = "assignee",
        Tags = "tags",
        Locks = "locks",
        DueAt = "dueAt" | "due_date",
        NotBefore = "notBefore",
        BatchId = "batchId",
        Instructions = "instructions" | "description",
        Criteria = "criteria",
        DependsOn = "dependsOn" | "dependencies",
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Edit {
    priority: Option<Priority>,
    /// An actor's name, or @me
    assignee: Option<String>,
    #[schemars(length(max = MAX_TAGS), inner(length(max = 64)))]
    tags: Option<Vec<String>>,
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), inner(length(max = 64)), extend("x-rare" = true))]
    add_tags: Vec<String>,
    #[serde(default)]
    #[schemars(length(max = MAX_TAGS), extend("x-rare" = true))]
    remove_tags: Vec<String>,
    hold: Option<bool>,
    #[schemars(length(max = 50), inner(length(max = 256)), extend("x-rare" = true))]
    locks: Option<Vec<String>>,
    #[schemars(extend("x-rare" = true))]
    due_at: Option<Timestamp>,
    #[schemars(extend("x-rare" = true))]
    not_before: Option<Timestamp>,
    #[schemars(extend("x-rare" = true))]
    review: Option<Review>,
    #[schemars(length(max = 200), extend("x-rare" = true))]
    batch_id: Option<String>,
    #[schemars(range(max = 10), extend("x-rare" = true))]
    max_retries: Option<u32>,
    /// Fields to empty
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    clear: Vec<Clearable>,
}

impl Edit {
    pub fn clears(&self, field: Clearable) -> bool {
        self.clear.contains(&field)
    }

    /// Its rows are what [`Self::apply`] wants as `assignees`.
    pub fn select_assignee(&self, call: &Call) -> Statement {
        Assignee::select(call, self.assignee.iter())
    }

    pub fn apply(
        &self,
        call: &Call,
        project: &Project,
        assignees: &[Assignee],
        task: &mut Task,
    ) -> Result<()> {
        task.priority = self.priority.unwrap_or(task.priority);
        task.max_retries = self.max_retries.unwrap_or(task.max_retries);
        patch(&mut task.due_at, &self.due_at, self.clears(Clearable::DueAt));
        patch(&mut task.not_before, &self.not_before, self.clears(Clearable::NotBefore));
        patch(&mut task.batch, &self.batch_id, self.clears(Clearable::BatchId));
        patch(
            &mut task.locks,
            &clean_locks(self.locks.as_deref().unwrap_or_default())?,
            self.clears(Clearable::Locks),
        );
        if self.assignee.is_some() || self.clears(Clearable::Assignee) {
            let assignee =
                self.assignee.as_ref().map(|name| Assignee::named(call, name, assignees)).transpose()?;
            (task.assignee, task.assignee_name) = assignee.map(|actor| (actor.id, actor.name)).unzip();
        }
        match self.hold {
            Some(true) => drop(task.hold.get_or_insert(Hold::Held)),
            Some(false) => task.lift_hold(),
            None => {}
        }
        if let Some(review) = self.review.filter(|review| *review != task.review) {
            task.set_review(call, project, review)?;
        }
        self.apply_tags(task)
    }

    fn apply_tags(&self, task: &mut Task) -> Result<()> {
        patch(&mut task.tags, &self.tags, self.clears(Clearable::Tags));
        let mut tags = [task.tags.take().unwrap_or_default(), self.add_tags.clone()].concat();
        tags.retain(|tag| !self.remove_tags.iter().any(|removed| removed.eq_ignore_ascii_case(tag)));
        task.tags = clean_tags(&tags);
        match task.tags.as_ref().is_some_and(|tags| tags.len() > MAX_TAGS) {
            true => Err(Error::invalid(format!("addTags: a task may have at most {MAX_TAGS} tags."))),
            false => Ok(()),
        }
    }
}

impl Task {
    /// The counts that park a task start afresh, or the next release or rejection would park it again.
    pub(super) fn lift_hold(&mut self) {
        if self.hold.take().is_some() {
            (self.releases, self.rejections) = (0, 0);
        }
    }

    /// The fields that an edit can change, under the names that the audit gives them.
    pub(super) fn editable(&self) -> serde_json::Value {
        serde_json::json!({
            "title": self.title, "priority": self.priority, "assignee": self.assignee_name, "tags": self.tags,
            "hold": self.hold.is_some(), "locks": self.locks, "dueAt": self.due_at, "notBefore": self.not_before,
            "review": self.review, "batchId": self.batch, "maxRetries": self.max_retries,
        })
    }

    /// Logs how the task differs from `before`, if it does.
    pub(super) fn log_edits(&mut self, before: &serde_json::Value, after: &serde_json::Value) {
        let event = NewEvent::new(EventKind::TaskUpdated).changes(before, after);
        if event.has_changes() {
            self.log(event);
        }
    }
}
