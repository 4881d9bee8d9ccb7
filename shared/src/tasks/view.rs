//! A task as callers see it. Each reply selects the columns that it needs, and empty ones are left out.

use super::{Budget, Hold, Priority, Review, Status};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::queue::Lease;
use crate::task_types::template::{self, Variables};

#[skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskView {
    pub id: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub title: Option<String>,
    pub status: Status,
    pub state: String,
    pub priority: Option<Priority>,
    pub instructions: Option<String>,
    pub criteria: Option<Vec<String>>,
    pub assignee: Option<String>,
    /// The agent that is working on it, or that handed it in.
    pub agent_name: Option<String>,
    /// That agent's actor.
    pub worker: Option<String>,
    pub lease_expires_at: Option<Timestamp>,
    pub tags: Option<Vec<String>>,
    pub locks: Option<Vec<String>>,
    pub due_at: Option<Timestamp>,
    pub not_before: Option<Timestamp>,
    pub hold: Option<bool>,
    pub hold_reason: Option<Hold>,
    /// It has a question that nobody has answered.
    pub asking: Option<bool>,
    pub parent_id: Option<String>,
    pub parent_ref: Option<String>,
    /// The first 100; list_dependencies has them all.
    pub depends_on: Option<Vec<String>>,
    /// The first 10 dependencies that hold it back, its ancestors' included.
    pub blocked_by: Option<Vec<Blocker>>,
    pub review: Option<Review>,
    pub batch_id: Option<String>,
    pub type_id: Option<String>,
    pub type_name: Option<String>,
    pub variables: Option<Variables>,
    pub attempts: Option<u32>,
    pub max_retries: Option<u32>,
    pub result: Option<Json>,
    pub outputs: Option<Json>,
    pub error: Option<String>,
    pub checkpoint: Option<Json>,
    pub version: Option<i64>,
    pub created_by: Option<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub started_at: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    /// Its page, when it needs a person.
    pub url: Option<String>,
    /// The task's own text before rendering, where that differs from `instructions`.
    pub own_instructions: Option<String>,
    #[serde(skip_serializing)]
    template: Option<String>,
    #[serde(skip_serializing)]
    template_variables: Option<Variables>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Blocker {
    /// `hidden` for a task in a project that the caller may not see.
    #[serde(rename = "ref")]
    pub reference: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

#[derive(Serialize, JsonSchema)]
pub struct TaskReply {
    pub task: TaskView,
    /// Filled in when an agent's move was a claim.
    #[serde(flatten)]
    pub lease: Lease,
}

impl TaskView {
    pub(crate) fn all(call: &Call, rows: &Rows) -> Result<Vec<Self>> {
        Ok(rows.all::<Self>()?.into_iter().map(|task| task.finished(call)).collect())
    }

    pub(crate) fn one(call: &Call, rows: &Rows) -> Result<Self> {
        Ok(rows.one::<Self>()?.finished(call))
    }

    pub(crate) fn summary(self) -> Self {
        Self {
            id: self.id,
            reference: self.reference,
            status: self.status,
            state: self.state,
            ..Self::default()
        }
    }

    /// Cuts the long fields to fit. The most important take their room first.
    pub(crate) fn fit(&mut self, budget: &mut Budget) {
        let reference = &self.reference;
        let how = |field: &'static str| {
            move || format!("{field}: get_task {{taskId: \"{reference}\", field: \"{field}\"}} pages it")
        };
        budget.list(&mut self.criteria, true, 4000, how("criteria"));
        budget.text(&mut self.instructions, 12_000, how("instructions"));
        budget.json(&mut self.result, 8000, how("result"));
        budget.text(&mut self.error, 2000, how("error"));
        budget.json(&mut self.outputs, 4000, how("outputs"));
        budget.json(&mut self.checkpoint, 4000, how("checkpoint"));
        budget.whole(&mut self.variables, 4000, how("variables"));
        budget
            .list(&mut self.locks, true, 2000, || "locks: get_task with full: true has them all".to_owned());
        budget.list(&mut self.depends_on, true, 2000, || {
            "dependsOn: get_task with include: dependencies has more".to_owned()
        });
        // The rendered instructions hold it too.
        self.own_instructions = None;
    }

    pub(crate) fn finished(mut self, call: &Call) -> Self {
        if matches!(self.status, Status::Waiting | Status::Review | Status::Failed) {
            self.url = Some(call.site.url(format_args!("/tasks/{}", self.reference)));
        }
        self.rendered()
    }

    /// With its template and variables made into its instructions.
    pub(crate) fn rendered(mut self) -> Self {
        if self.template.is_some() || self.template_variables.is_some() {
            self.own_instructions = self.instructions.take();
            let (template, variables) = (self.template.take(), self.template_variables.take());
            // Only a later change of template can make it too large, and the task must stay readable then.
            self.instructions = template::instructions(
                template.as_deref(),
                self.own_instructions.as_deref(),
                variables.as_ref(),
            )
            .unwrap_or_else(|error| Some(error.to_string()));
            self.own_instructions.take_if(|own| Some(&*own) == self.instructions.as_ref());
        }
        self
    }
}
