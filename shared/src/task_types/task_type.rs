//! A task type, as it is stored and shown.

use super::template::{self, Variables};
use crate::catalog::prelude::*;
use crate::macros::{row_id, word_enum};
use crate::projects::ProjectId;
use crate::text;

row_id!(#[derive(Default)] pub struct TaskTypeId);

/// As many as an import takes.
const MAX_VARIABLES: usize = 1000;

word_enum! {
    pub enum DuplicateHandling { Allow = "allow", Ignore = "ignore", Fail = "fail" }
}

#[skip_serializing_none]
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskType {
    #[serde(default, skip_serializing)]
    pub row_id: TaskTypeId,
    pub id: String,
    pub name: String,
    pub template: Option<String>,
    /// Those that were declared, and those that the template uses. A task must give them all.
    pub variables: Vec<String>,
    pub duplicate_handling: DuplicateHandling,
    pub max_retries: Option<u32>,
    pub lease_duration_minutes: Option<u32>,
    pub version: i64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskTypeReply {
    pub task_type: TaskType,
}

impl TaskTypeReply {
    /// A write answers briefly, so a long template is not sent back.
    pub(super) fn of(mut task_type: TaskType) -> Self {
        task_type.template.take_if(|template| template.len() > 2000);
        Self { task_type }
    }
}

/// Selects [`TaskType`]s from `y`.
pub(crate) const SELECT_TASK_TYPES: &str = "
    SELECT y.id AS rowId, y.uuid AS id, y.name, y.variables, y.duplicate_handling AS duplicateHandling,
      y.max_retries AS maxRetries, y.lease_minutes AS leaseDurationMinutes, y.version,
      (SELECT text FROM templates WHERE task_type = y.id AND version = y.version) AS template
    FROM task_types y";

impl TaskType {
    pub(crate) fn is(&self, key: &str) -> bool {
        self.name.eq_ignore_ascii_case(key) || self.id.eq_ignore_ascii_case(key)
    }

    pub(crate) fn declare_variables(&mut self, declared: &[String]) {
        self.variables = declared.to_vec();
        let used = self.template.as_deref().map(template::names).unwrap_or_default();
        self.variables.extend(used.into_iter().filter(|name| !declared.contains(name)));
    }

    pub(super) fn check_size(&self) -> Result<()> {
        if self.variables.len() <= MAX_VARIABLES {
            return Ok(());
        }
        Err(Code::TooLarge.because(format!("template: a type may have at most {MAX_VARIABLES} variables.")))
    }

    pub(crate) fn require_variables(&self, given: Option<&Variables>) -> Result<()> {
        let is_given =
            |name: &str| given.and_then(|given| given.get(name)).is_some_and(|value| !value.is_null());
        let missing: Vec<_> = self.variables.iter().filter(|name| !is_given(name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let message =
            format!("variables: the type {} needs {}.", self.name, text::excerpt(&text::list(&missing), 500));
        Err(Error::invalid(message).with("missingVariables", missing))
    }

    /// Aborts its batch if the type has changed since it was read.
    pub(crate) fn guard(&self, call: &Call) -> Statement {
        call.sql("INSERT INTO stale SELECT 1 FROM task_types WHERE id = :type AND version <> :version")
            .bind(":type", self.row_id)
            .bind(":version", self.version)
    }

    pub(super) fn save(&self, call: &Call, project: ProjectId) -> [Statement; 2] {
        [
            "INSERT INTO task_types (uuid, project, name, variables, duplicate_handling, max_retries, lease_minutes,
               created_at, updated_at)
             VALUES (:uuid, :project, :name, :variables, :duplicates, :max_retries, :lease_minutes, :now, :now)
             ON CONFLICT (uuid) DO UPDATE SET variables = :variables, duplicate_handling = :duplicates,
               max_retries = :max_retries, lease_minutes = :lease_minutes, version = :version, updated_at = :now",
            "INSERT INTO templates SELECT id, version, :template FROM task_types WHERE uuid = :uuid",
        ]
        .map(|text| {
            call.sql(text)
                .bind(":uuid", &self.id)
                .bind(":project", project)
                .bind(":name", &self.name)
                .bind(":template", &self.template)
                .bind_json(":variables", &self.variables)
                .bind(":duplicates", self.duplicate_handling)
                .bind(":max_retries", self.max_retries)
                .bind(":lease_minutes", self.lease_duration_minutes)
                .bind(":version", self.version)
        })
    }
}

pub(crate) fn unknown_type(key: &str) -> Error {
    Code::NotFound.because(format!(
        "There is no task type {:?} in this project. See list_task_types on /mcp/all.",
        text::excerpt(key, 80)
    ))
}
