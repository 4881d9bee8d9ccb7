//! What came of a task, when it is recorded by something other than a report.

use super::{TASK, TaskId};
use crate::catalog::prelude::*;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outcome {
    #[schemars(extend("x-rare" = true))]
    pub result: Option<Json>,
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>", extend("x-rare" = true))]
    pub outputs: Option<Json>,
    #[schemars(extend("x-rare" = true))]
    pub error: Option<String>,
}

impl Outcome {
    pub(super) const QUERY: &str =
        formatcp!("SELECT result, outputs, error FROM task_outcomes WHERE task = {TASK}");

    /// These fields, with `stored` filling in those that are not given.
    pub(super) fn over(&self, stored: &Self) -> Self {
        let Self { result, outputs, error } = self.clone();
        Self {
            result: result.or_else(|| stored.result.clone()),
            outputs: outputs.or_else(|| stored.outputs.clone()),
            error: error.or_else(|| stored.error.clone()),
        }
    }

    /// Writes the fields that are given.
    pub fn save(&self, call: &Call, task: TaskId) -> Statement {
        call.sql(
            "INSERT INTO task_outcomes (task, result, outputs, error) VALUES (:task, :result, :outputs, :error)
             ON CONFLICT DO UPDATE SET result = coalesce(:result, result), outputs = coalesce(:outputs, outputs),
               error = coalesce(:error, error)",
        )
        .bind(":task", task)
        .bind_json(":result", &self.result)
        .bind_json(":outputs", &self.outputs)
        .bind(":error", &self.error)
    }
}
