use serde_json::Value;

use super::edit::{Clearable, Edit};
use super::text_edit::{TextEdit, Texts};
use super::{Changes, Outcome, Status, Task, TaskKey, TaskReply};
use crate::catalog::prelude::*;
use crate::catalog::{expect_version, schema};
use crate::links::cycles;
use crate::links::dependencies::{self, Target};

/// Change the given fields of a task.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::spread(&["updates", "metadata"]), transform = schema::common(&["clear", "locks", "dueAt"]))]
pub struct UpdateTask {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    #[serde(flatten)]
    text: TextEdit,
    #[serde(flatten)]
    edit: Edit,
    /// Moves it along the workflow
    #[schemars(extend("x-rare" = true))]
    status: Option<Status>,
    /// Moves it to this column
    #[schemars(extend("x-rare" = true))]
    state: Option<String>,
    /// Replaces its dependencies
    #[schemars(length(max = 1000), extend("x-aliases" = ["dependencies"], "x-rare" = true))]
    depends_on: Option<Vec<TaskKey>>,
    #[serde(flatten)]
    outcome: Outcome,
    #[schemars(extend("x-rare" = true))]
    expected_version: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Updated {
    #[serde(flatten)]
    pub reply: TaskReply,
    pub task_id: String,
    pub updated: bool,
}

impl Operation for UpdateTask {
    const SPEC: Spec =
        Spec::new("update_task", Effect::Destroy, Role::Member, (Method::PUT, "/tasks/{taskId}"))
            .listed(&[Main, Shrimp]);
    type Output = Updated;

    async fn run(&self, call: &Call) -> Result<Updated> {
        let project_id = self.project_id.as_deref();
        let wanted = self.depends_on.as_deref().or(self.edit.clears(Clearable::DependsOn).then_some(&[]));
        let [texts, task_type] = TextEdit::QUERIES.map(|text| call.sql(text));
        let linked = call.sql(dependencies::CURRENT).bind(":replacing", wanted.is_some());
        let targets = Target::select(call, project_id, wanted.unwrap_or_default());
        let queries =
            [texts, task_type, call.sql(Outcome::QUERY), self.edit.select_assignee(call), linked, targets];
        let (mut task, project, [texts, task_type, outcome, assignees, linked, targets]) =
            Task::load_with(call, &self.task_id, project_id, queries).await?;
        expect_version(self.expected_version, task.version)?;

        let mut changes = Changes::in_project(call, &project);
        let (old_texts, old_outcome): (Texts, Outcome) =
            (texts.first()?.unwrap_or_default(), outcome.first()?.unwrap_or_default());
        let before = merged(task.editable(), &old_texts, &old_outcome)?;
        let texts =
            self.text.apply(call, &self.edit, (&old_texts, task_type.first()?), &mut task, &mut changes)?;
        self.edit.apply(call, &project, &assignees.all()?, &mut task)?;
        let outcome = self.outcome.over(&old_outcome);
        if outcome != old_outcome {
            task.require_holder(call)?;
            changes.alongside([outcome.save(call, task.id)]);
        }
        task.log_edits(&before, &merged(task.editable(), &texts, &outcome)?);

        let mut new_links = Vec::new();
        if let Some(keys) = wanted {
            let statements;
            (statements, new_links) = dependencies::replace(
                call,
                &task,
                &linked.all()?,
                &Target::each(call, project_id, keys, &targets)?,
            )?;
            changes.afterwards(statements);
        }
        match (&self.state, self.status) {
            (Some(_), Some(_)) => return Err(Error::invalid("Give state or status, not both.")),
            (Some(_), _) | (_, Some(_)) if wanted.is_some() => {
                return Err(Error::invalid("Change dependsOn in one call, and move the task in another."));
            }
            (Some(state), None) if project.workflow.state(state)? != task.state => {
                task.move_to(
                    call,
                    &project,
                    project.workflow.find_move(&task.state, None, Some(state))?.to,
                    None,
                )?;
            }
            (None, Some(status)) => task.set_status(call, &project, status, None)?,
            _ => {}
        }
        let task_id = task.uuid.clone();
        match changes.commit_with(call, task).await {
            Ok(reply) => Ok(Updated { reply, task_id, updated: true }),
            Err(error) => Err(cycles::explain(call, error, new_links).await),
        }
    }
}

/// All that this operation can change, as one record for the audit to compare.
fn merged(mut fields: Value, texts: &Texts, outcome: &Outcome) -> Result<Value> {
    for part in [serde_json::to_value(texts)?, serde_json::to_value(outcome)?] {
        if let (Some(fields), Value::Object(part)) = (fields.as_object_mut(), part) {
            fields.extend(part);
        }
    }
    Ok(fields)
}
