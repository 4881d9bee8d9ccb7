//! A task as a caller asks for it.

use super::{Priority, Review, TaskKey};
use crate::catalog::prelude::*;
use crate::task_types::TaskType;
use crate::task_types::template::{self, Variables};
use crate::text;

const DERIVED_TITLE_CHARS: usize = 100;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NewTask {
    #[schemars(length(max = 500))]
    pub title: Option<String>,
    #[schemars(extend("x-aliases" = ["description"]))]
    pub instructions: Option<String>,
    /// What must hold when it is done
    #[schemars(length(max = 100), inner(length(min = 1, max = 2000)))]
    pub criteria: Option<Vec<String>>,
    #[serde(default)]
    #[schemars(length(max = 1000), extend("x-aliases" = ["dependencies"]))]
    pub depends_on: Vec<TaskKey>,
    pub priority: Option<Priority>,
    #[schemars(length(max = 20), inner(length(max = 64)))]
    pub tags: Option<Vec<String>>,
    /// Paths that no two running tasks may share
    #[schemars(length(max = 50), inner(length(max = 256)))]
    pub locks: Option<Vec<String>>,
    pub review: Option<Review>,
    pub type_id: Option<String>,
    pub variables: Option<Variables>,
    #[schemars(length(max = 200))]
    pub batch_id: Option<String>,
    /// An actor's name, or @me
    #[schemars(extend("x-rare" = true))]
    pub assignee: Option<String>,
    #[schemars(extend("x-rare" = true))]
    pub parent_id: Option<TaskKey>,
    #[schemars(extend("x-rare" = true))]
    pub due_at: Option<Timestamp>,
    /// The queue passes it over until then
    #[schemars(extend("x-rare" = true))]
    pub not_before: Option<Timestamp>,
    /// The queue passes it over until this is unset
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    pub hold: bool,
    /// A queued or waiting column to start in, other than the first
    #[schemars(extend("x-rare" = true))]
    pub state: Option<String>,
    #[schemars(range(max = 10), extend("x-rare" = true))]
    pub max_retries: Option<u32>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "title"))]
pub(crate) struct KeyedTask {
    /// Names it in this call's dependsOn
    #[schemars(length(max = 200))]
    pub key: Option<String>,
    #[serde(flatten)]
    pub task: NewTask,
}

impl KeyedTask {
    /// As a subtask of `parent`, unless it names another task of the same call as its parent.
    pub fn under(mut self, parent: &TaskKey) -> Self {
        self.task.parent_id.get_or_insert_with(|| parent.clone());
        self
    }
}

impl NewTask {
    /// The given title, else one made from the task's own text or variables, which no new template outdates.
    pub(crate) fn title(&self, task_type: Option<&TaskType>) -> Result<String> {
        let variables = self.variables.as_ref();
        let rendered = |template| template::instructions(template, self.instructions.as_deref(), variables);
        let has_template = rendered(task_type.and_then(|task_type| task_type.template.as_deref()))?.is_some();
        if let Some(title) = self.title.as_deref().and_then(one_line) {
            return Ok(title);
        }
        let from_text = rendered(None)?
            .and_then(|own| own.lines().find_map(|line| one_line(line.trim_start_matches('#'))));
        let from_type = task_type.filter(|_| has_template).and_then(|task_type| {
            let values = variables.into_iter().flat_map(Variables::values).map(template::value_text);
            one_line(format!("{}: {}", task_type.name, text::list(values)).trim_end_matches([':', ' ']))
        });
        let title = from_text
            .or(from_type)
            .ok_or_else(|| Error::invalid("Give a title, instructions, or a type with a template."))?;
        Ok(text::excerpt(&title, DERIVED_TITLE_CHARS).into_owned())
    }
}

pub(super) fn one_line(text: &str) -> Option<String> {
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

/// Trimmed, and without repeats in any letter case.
pub(crate) fn clean_tags(tags: &[String]) -> Option<Vec<String>> {
    let mut clean: Vec<String> = Vec::new();
    for tag in tags.iter().filter_map(|tag| one_line(tag)) {
        if !clean.iter().any(|seen| seen.eq_ignore_ascii_case(&tag)) {
            clean.push(tag);
        }
    }
    Some(clean).filter(|tags| !tags.is_empty())
}

/// One spelling for each path, so that `./src/auth/`, `src\auth` and `src/auth/**` are all `src/auth`.
pub(crate) fn clean_locks(locks: &[String]) -> Result<Option<Vec<String>>> {
    let mut clean = Vec::new();
    for lock in locks {
        let mut parts = Vec::new();
        for part in lock.trim().split(['/', '\\']).take_while(|part| !part.contains('*')) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        if parts.is_empty() {
            return Err(Error::invalid(format!(
                "locks: {lock:?} names no path. To run one task at a time, set maxRunning."
            )));
        }
        clean.push(parts.join("/"));
    }
    clean.sort_unstable();
    clean.dedup();
    Ok(Some(clean).filter(|locks| !locks.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_are_one_lock() {
        let spellings =
            ["./src/auth/", r"src\auth", "src/auth/**", "/src//auth", "src/x/../auth", "src/auth/*.rs"];
        assert_eq!(clean_locks(&spellings.map(String::from)).unwrap(), Some(vec!["src/auth".to_owned()]));
    }
}
