use super::task_type::TaskTypeReply;
use super::{DuplicateHandling, SELECT_TASK_TYPES, TaskType, template, unknown_type};
use crate::catalog::prelude::*;
use crate::catalog::{expect_version, patch};
use crate::macros::word_enum;
use crate::projects::ProjectId;
use crate::tasks::REF;

word_enum! {
    enum Field { Template = "template", Variables = "variables", MaxRetries = "maxRetries", Lease = "leaseDurationMinutes" }
}

/// Change a task type. A new template reaches the tasks that have not started, and retried ones.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateTaskType {
    project_id: Option<String>,
    /// Id or name
    type_id: String,
    template: Option<String>,
    #[schemars(length(max = 200), inner(length(min = 1, max = 64)), extend("x-rare" = true))]
    variables: Option<Vec<String>>,
    #[schemars(extend("x-rare" = true))]
    duplicate_handling: Option<DuplicateHandling>,
    /// For tasks made from now on
    #[schemars(range(max = 10), extend("x-rare" = true))]
    max_retries: Option<u32>,
    #[schemars(range(min = 1, max = 1440), extend("x-rare" = true))]
    lease_duration_minutes: Option<u32>,
    /// Fields to empty
    #[serde(default)]
    #[schemars(extend("x-rare" = true))]
    clear: Vec<Field>,
    #[schemars(extend("x-rare" = true))]
    expected_version: Option<i64>,
}

/// A task that may yet be worked on, and lacks one of the variables `:added`.
const UNFIT_TASK: &str = formatcp!(
    "SELECT {REF} || ' lacks the variable ' || added.value
     FROM json_each(:added) added CROSS JOIN tasks t INDEXED BY tasks_by_type
     WHERE t.task_type = :type AND t.kind NOT IN ('completed', 'cancelled') AND t.deleted_at IS NULL
       AND (:scope IS NULL OR t.project IN {SCOPE})
       AND NOT EXISTS (SELECT 1 FROM task_texts x, json_each(x.variables) given
                       WHERE x.task = t.id AND given.key = added.value AND given.type <> 'null')
     LIMIT 1"
);

impl Operation for UpdateTaskType {
    const SPEC: Spec = Spec::new(
        "update_task_type",
        Effect::Destroy,
        Role::Member,
        (Method::PATCH, "/projects/{projectId}/types/{typeId}"),
    )
    .listed(&[Main]);
    type Output = TaskTypeReply;

    async fn run(&self, call: &Call) -> Result<TaskTypeReply> {
        let (project, old) = self.find(call).await?;
        expect_version(self.expected_version, old.version)?;
        let mut new = self.applied_to(old.clone());
        new.check_size()?;
        let event = NewEvent::new(EventKind::TaskTypeUpdated).with("name", &new.name).changes(&old, &new);
        if !event.has_changes() {
            return Ok(TaskTypeReply::of(new));
        }

        let added: Vec<_> = new.variables.iter().filter(|name| !old.variables.contains(name)).collect();
        let unfit = call.sql(UNFIT_TASK).bind_json(":added", &added).bind(":type", old.row_id);
        if !added.is_empty()
            && let Some(problem) = call.read([unfit.clone()]).await?[0].scalar::<Option<String>>()?
        {
            return Err(Error::invalid(format!(
                "template: the task {problem}. Give it one, or make a new type."
            )));
        }
        new.version += 1;
        let [row, template] = new.save(call, project);
        let fit = unfit.with_sql(formatcp!("INSERT INTO stale {UNFIT_TASK}"));
        call.write([old.guard(call), fit, row, template, event.log(call, Some(project))]).await?;
        Ok(TaskTypeReply::of(new))
    }
}

impl UpdateTaskType {
    /// A type's id settles its project; a name needs one.
    async fn find(&self, call: &Call) -> Result<(ProjectId, TaskType)> {
        let project = match uuid::Uuid::try_parse(&self.type_id) {
            Ok(_) if self.project_id.is_none() => None,
            _ => Some(call.project(self.project_id.as_deref()).await?.id),
        };
        const MATCHES: &str = formatcp!(
            "WHERE (y.uuid = lower(:key) OR (y.project = :project AND y.name = :key))
               AND y.project = coalesce(:project, y.project) AND (:scope IS NULL OR y.project IN {SCOPE})"
        );
        let queries = [
            formatcp!("{SELECT_TASK_TYPES} {MATCHES}"),
            formatcp!("SELECT y.project FROM task_types y {MATCHES}"),
        ];
        let [found, project] = call
            .read(queries.map(|text| call.sql(text).bind(":key", &self.type_id).bind(":project", project)))
            .await?;
        let task_type = found.first()?.ok_or_else(|| unknown_type(&self.type_id))?;
        Ok((project.scalar()?, task_type))
    }

    fn applied_to(&self, mut task_type: TaskType) -> TaskType {
        let cleared = |field| self.clear.contains(&field);
        // Variables that only the old template brought in go with it.
        let from_template = task_type.template.as_deref().map(template::names).unwrap_or_default();
        let mut declared =
            Some(task_type.variables.iter().filter(|name| !from_template.contains(name)).cloned().collect());
        patch(&mut declared, &self.variables, cleared(Field::Variables));
        patch(&mut task_type.template, &self.template, cleared(Field::Template));
        patch(&mut task_type.max_retries, &self.max_retries, cleared(Field::MaxRetries));
        patch(&mut task_type.lease_duration_minutes, &self.lease_duration_minutes, cleared(Field::Lease));
        task_type.duplicate_handling = self.duplicate_handling.unwrap_or(task_type.duplicate_handling);
        if self.template.is_some() || self.variables.is_some() || !self.clear.is_empty() {
            task_type.declare_variables(&declared.unwrap_or_default());
        }
        task_type
    }
}
