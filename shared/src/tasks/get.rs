use super::get_related::{Part, Related};
use super::key::deleted;
use super::{Budget, EVERYTHING, Status, TASK, TaskKey, TaskView, view_sql};
use crate::catalog::Toolset;
use crate::catalog::prelude::*;
use crate::limits::REPLY_ROOM;
use crate::macros::word_enum;
use crate::text::fit;

word_enum! {
    enum LongField {
        Instructions = "instructions" | "description",
        Result = "result",
        Outputs = "outputs",
        Error = "error",
        Checkpoint = "checkpoint",
        Variables = "variables",
        Criteria = "criteria",
    }
}

/// Read a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetTask {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    #[serde(default)]
    include: Vec<Part>,
    /// Page through one long field
    field: Option<LongField>,
    #[schemars(range(max = 100_000_000))]
    offset: Option<usize>,
    /// Cut nothing short, however long the reply, and show a deleted task too
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    full: bool,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskDetail {
    pub task: TaskView,
    #[serde(flatten)]
    pub related: Related,
    /// With `field`: its text from `offset` on, counted in characters.
    pub text: Option<String>,
    pub length: Option<usize>,
    pub next_offset: Option<usize>,
    /// What was cut short, and how to get it.
    pub cut: Option<Vec<String>>,
}

impl Operation for GetTask {
    const SPEC: Spec = Spec::new("get_task", Effect::Read, Role::ReadOnly, (Method::GET, "/tasks/{taskId}"))
        .listed(&[Main, Worker, TaskDriver]);
    type Output = TaskDetail;

    async fn run(&self, call: &Call) -> Result<TaskDetail> {
        let shrimp = [Part::Subtasks].into_iter().filter(|_| call.toolset == Toolset::Shrimp);
        let parts = Part::expand(self.include.iter().copied().chain(shrimp));
        let own = view_sql(call, call.sql(formatcp!("SELECT {EVERYTHING} FROM tasks t WHERE t.id = {TASK}")));
        let queries = parts.iter().map(|part| part.query(call, self.full)).chain([own]);
        let mut results = self.task_id.read_all(call, self.project_id.as_deref(), queries.collect()).await?;

        let mut task = TaskView::one(call, &results.pop().unwrap_or_default())?;
        if task.status == Status::Deleted && !self.full {
            return Err(deleted(&task.reference));
        }
        let mut related = Related::of(call, &task, parts.into_iter().zip(&results))?;
        if let Some(field) = self.field {
            return self.page(task, field);
        }
        let mut budget = Budget::new(REPLY_ROOM);
        if !self.full {
            task.fit(&mut budget);
            related.fit(&mut budget);
        }
        Ok(TaskDetail { task, related, text: None, length: None, next_offset: None, cut: budget.cuts() })
    }
}

impl GetTask {
    fn page(&self, task: TaskView, field: LongField) -> Result<TaskDetail> {
        let mut fields = serde_json::to_value(&task)?;
        let whole = Some(Json(fields[field.as_str()].take())).filter(|value| !value.0.is_null());
        let whole = whole.as_ref().map(Json::to_text).unwrap_or_default();
        let offset = self.offset.unwrap_or(0);
        let mut text: String = whole.chars().skip(offset).collect();
        let was_cut = fit(&mut text, REPLY_ROOM).is_err();
        if was_cut {
            // The ellipsis is no part of the text.
            text.pop();
        }
        Ok(TaskDetail {
            task: task.summary(),
            related: Related::default(),
            length: Some(whole.chars().count()),
            next_offset: was_cut.then(|| offset + text.chars().count()),
            text: Some(text),
            cut: None,
        })
    }
}
