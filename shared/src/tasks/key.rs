//! How a call names a task.

use crate::app::one_each;
use crate::catalog::prelude::*;
use crate::db::{Mode, Rows};
use crate::macros::row_id;
use crate::text;

row_id!(#[derive(Default)] pub struct TaskId);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct TaskKey(pub String);

/// SQL for the row id of the task that a canonical key names, a UUID or a ref, whoever may see it.
macro_rules! task_named {
    ($key:literal) => {
        concat!(
            "iif(instr(",
            $key,
            ", '/'),
               (SELECT task FROM refs WHERE num = CAST(substr(",
            $key,
            ", instr(",
            $key,
            ", '/') + 1) AS INTEGER)
                  AND project = (SELECT id FROM projects WHERE name = substr(",
            $key,
            ", 1, instr(",
            $key,
            ", '/') - 1)
                                                            OR uuid = substr(",
            $key,
            ", 1, instr(",
            $key,
            ", '/') - 1))),
               (SELECT id FROM tasks WHERE uuid = ",
            $key,
            "))"
        )
    };
}

/// The row id of the task that [`TaskKey::bind`] names, or NULL if the caller may not see it.
/// A lease's own token sees only its task and what that depends on.
pub(crate) const TASK: &str = formatcp!(
    "(SELECT k.id FROM tasks k WHERE k.id = {} AND (:scope IS NULL OR k.project IN {SCOPE})
        AND (:task_project IS NULL OR k.project = (SELECT id FROM projects WHERE name = :task_project OR uuid = :task_project))
        AND (:own_task IS NULL OR k.id = :own_task OR EXISTS (SELECT 1 FROM links WHERE task = :own_task AND target = k.id)))",
    task_named!(":task_key")
);

/// Joins each visible task `t` to the canonical key `named.value` that names it, for those in the JSON array `:keys`.
pub(crate) const NAMED_TASKS: &str = formatcp!(
    "json_each(:keys) named CROSS JOIN tasks t ON t.id = {} AND (:scope IS NULL OR t.project IN {SCOPE})",
    task_named!("named.value")
);

impl TaskKey {
    /// A lower-case UUID or `project/number`. A bare number belongs to `project`. Anything else names no task.
    pub fn canonical(&self, project: Option<&str>) -> String {
        let key = self.0.trim().trim_start_matches('#').to_ascii_lowercase();
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        match (key.split_once('/'), project) {
            (Some((_, number)), _) if !is_number(number) => String::new(),
            (None, Some(project)) if is_number(&key) => format!("{project}/{key}"),
            _ => key,
        }
    }

    /// Binds what [`TASK`] needs. `project` is the call's `projectId`, which a task named by id must be in.
    pub(crate) fn bind(&self, call: &Call, project: Option<&str>, statement: Statement) -> Statement {
        let key = self.canonical(project.or(call.project.as_deref()));
        statement
            .bind(":task_project", project.filter(|_| !key.contains('/')))
            .bind(":task_key", key)
            .bind(":own_task", call.caller.lease_task)
    }

    /// Binds [`TASK`] to no task.
    pub(crate) fn bind_none(statement: Statement) -> Statement {
        [":task_key", ":task_project", ":own_task"]
            .into_iter()
            .fold(statement, |statement, name| statement.bind(name, None::<i64>))
    }

    /// Runs queries that use [`TASK`], and fails if there is no such task.
    pub(crate) async fn read<const N: usize>(
        &self,
        call: &Call,
        project: Option<&str>,
        queries: [Statement; N],
    ) -> Result<[Rows; N]> {
        one_each(self.read_all(call, project, queries.into()).await?)
    }

    /// [`Self::read`] for any number of queries.
    pub(crate) async fn read_all(
        &self,
        call: &Call,
        project: Option<&str>,
        queries: Vec<Statement>,
    ) -> Result<Vec<Rows>> {
        let queries = queries.into_iter().chain([call.sql(formatcp!("SELECT {TASK}"))]);
        let mut results =
            call.run(Mode::Read, queries.map(|query| self.bind(call, project, query)).collect()).await?;
        match results.pop().unwrap_or_default().scalar::<Option<TaskId>>()? {
            Some(_) => Ok(results),
            None => Err(self.not_found()),
        }
    }

    pub(crate) fn not_found(&self) -> Error {
        let key = text::excerpt(&self.0, 80);
        Code::TaskNotFound
            .because(format!("There is no task {key:?}. Give a task's id, or its ref such as platform/3."))
    }
}

pub(crate) fn deleted(reference: &str) -> Error {
    Code::TaskNotFound.because(format!(
        "{reference} is deleted. Restore it on the board, or with restore_task on /mcp/all."
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// SQL's CAST would read `3x` as 3, and so name a task that the caller did not.
        #[test]
        fn only_a_whole_number_follows_the_slash(written in "[ #a-cA3-5/é.+-]{0,8}") {
            let key = TaskKey(written).canonical(Some("p"));
            prop_assert!(key.split_once('/').is_none_or(|(_, number)| number.parse::<u32>().is_ok()));
        }
    }
}
