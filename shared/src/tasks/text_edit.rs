//! Changing a task's long texts, with all that is derived from them.

use super::edit::{Clearable, Edit};
use super::new_task::one_line;
use super::{Changes, Review, TASK, Task, fingerprint, search};
use crate::catalog::patch;
use crate::catalog::prelude::*;
use crate::task_types::template::{self, Variables};
use crate::task_types::{SELECT_TASK_TYPES, TaskType};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextEdit {
    #[schemars(length(max = 500))]
    title: Option<String>,
    #[serde(flatten)]
    texts: Texts,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Texts {
    #[schemars(extend("x-aliases" = ["description"]))]
    instructions: Option<String>,
    #[schemars(length(max = 100), inner(length(min = 1, max = 2000)))]
    criteria: Option<Vec<String>>,
    #[schemars(extend("x-rare" = true))]
    variables: Option<Variables>,
}

impl TextEdit {
    /// The task's [`Texts`], and its type.
    pub const QUERIES: [&str; 2] = [
        formatcp!("SELECT instructions, criteria, variables FROM task_texts WHERE task = {TASK}"),
        formatcp!("{SELECT_TASK_TYPES} WHERE y.id = (SELECT task_type FROM tasks WHERE id = {TASK})"),
    ];

    /// Returns the new texts.
    pub fn apply(
        &self,
        call: &Call,
        edit: &Edit,
        stored: (&Texts, Option<TaskType>),
        task: &mut Task,
        changes: &mut Changes,
    ) -> Result<Texts> {
        let (old, task_type) = stored;
        let mut new = old.clone();
        patch(&mut new.instructions, &self.texts.instructions, edit.clears(Clearable::Instructions));
        patch(&mut new.criteria, &self.texts.criteria, edit.clears(Clearable::Criteria));
        patch(&mut new.variables, &self.texts.variables, false);
        let title = self.title.as_deref().and_then(one_line).filter(|title| *title != task.title);
        if new == *old && title.is_none() {
            return Ok(new);
        }
        if new.criteria != old.criteria && task.review != Review::None && !call.caller.in_person {
            let message = format!(
                "Only a person, signed in to the board, can change the criteria of a task under {} review.",
                task.review
            );
            return Err(task.for_a_person(call, Code::PermissionDenied.because(message)));
        }
        let (instructions, variables) = (new.instructions.as_deref(), new.variables.as_ref());
        if let Some(task_type) = task_type.as_ref().filter(|_| new.variables != old.variables) {
            task_type.require_variables(variables)?;
        }
        template::instructions(
            task_type.as_ref().and_then(|task_type| task_type.template.as_deref()),
            instructions,
            variables,
        )?;

        task.title = title.unwrap_or_else(|| task.title.clone());
        task.has_criteria = new.criteria.is_some();
        task.fingerprint = task_type.map(|_| fingerprint(instructions, variables));
        let texts = call
            .sql("UPDATE task_texts SET instructions = :instructions, criteria = :criteria, variables = :variables WHERE task = :task")
            .bind(":instructions", instructions)
            .bind_json(":criteria", &new.criteria)
            .bind_json(":variables", &variables);
        let words = call.sql("UPDATE task_search SET text = :text WHERE rowid = :task");
        let words = words.bind(":text", search::task_text(&task.title, instructions, variables));
        changes.alongside([texts, words].map(|statement| statement.bind(":task", task.id)));
        Ok(new)
    }
}
