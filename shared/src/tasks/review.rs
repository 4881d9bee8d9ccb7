//! Who may approve a task.

use super::Task;
use crate::access::Caller;
use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::projects::Project;
use crate::workflow::Kind;

word_enum! {
    /// From least to most demanding.
    pub enum Review { None = "none", Agent = "agent", Peer = "peer", Human = "human" }
}

/// Whether the caller handed in the task `t`, or held a work lease on it or on any task under it.
pub(crate) const WORKED_ON: &str = "
    (t.worker IS :actor OR EXISTS (
       SELECT 1 FROM (SELECT t.id AS id UNION ALL SELECT task FROM ancestry WHERE ancestor = t.id) family
       CROSS JOIN leases worked ON worked.task = family.id WHERE worked.actor = :actor AND worked.purpose = 'work'))";

impl Review {
    pub(crate) fn check_change(self, new: Self, caller: &Caller) -> Result<()> {
        if new >= self || caller.in_person {
            return Ok(());
        }
        Err(Code::PermissionDenied.because(format!(
            "Only a person, signed in to the board, can lower review from {self} to {new}."
        )))
    }
}

impl Task {
    pub(super) fn set_review(&mut self, call: &Call, project: &Project, review: Review) -> Result<()> {
        self.review.check_change(review, &call.caller).map_err(|error| self.for_a_person(call, error))?;
        project.require_room_for(review)?;
        if self.kind == Kind::Completed {
            return Err(Code::InvalidTransition
                .because(format!("{} is completed. Reopen it to change its review.", self.reference)));
        }
        (self.review, self.approved) = (review, false);
        Ok(())
    }

    /// Refuses an approval that the task's `review` does not accept from this caller, under this agent name.
    pub(super) fn require_reviewer(&self, call: &Call, agent: Option<&str>) -> Result<()> {
        let is_other_agent = self.worker != Some(call.caller.actor)
            || call.caller.in_person
            || agent.is_some_and(|agent| Some(agent) != self.agent.as_deref());
        let needed = match self.review {
            Review::Agent if !is_other_agent => {
                r#"another agent: one claims it with get_next_task {state: "review"}"#
            }
            Review::Peer if self.caller_worked => "an actor that has not worked on it or its subtasks",
            Review::Human if !call.caller.in_person => "a person, signed in to the board",
            _ => return Ok(()),
        };
        Err(self.for_a_person(
            call,
            Code::PermissionDenied.because(format!("{} must be approved by {needed}.", self.reference)),
        ))
    }

    pub fn for_a_person(&self, call: &Call, error: Error) -> Error {
        error.with("url", call.site.url(format_args!("/tasks/{}", self.reference)))
    }
}
