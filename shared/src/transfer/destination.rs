//! The project that tasks are imported into, as it is or as it will be.

use std::collections::{BTreeSet, HashMap};

use super::{ActorRecord, ProjectRecord, ProjectRecords, ResearchRecord, TaskRecord, TaskTypeRecord};
use crate::access::ActorId;
use crate::catalog::prelude::*;
use crate::planning::collect_text;
use crate::projects::{self, Config, Project, ProjectId, SELECT_PROJECTS, check_slug};
use crate::task_types::{DuplicateHandling, SELECT_TASK_TYPES, TaskType, TaskTypeId, unknown_type};
use crate::tasks::search;
use crate::workflow::Workflow;

/// The row id of what is still to be written.
const UNWRITTEN: i64 = 0;

/// SQL for the id of the project that `:name` names.
pub(super) const PROJECT: &str = "(SELECT id FROM projects WHERE name = :name OR uuid = lower(:name))";

pub(super) struct Destination {
    pub project: Project,
    types: Vec<TaskType>,
    /// By name in lower case.
    actors: HashMap<String, ActorId>,
    /// Types that the project has with another template than the import's.
    clashing: Vec<String>,
    /// Writes whatever of the records is missing.
    pub set_up: Vec<Statement>,
}

#[derive(Deserialize)]
struct NamedActor {
    id: ActorId,
    name: String,
}

impl Destination {
    pub async fn read(
        call: &Call,
        name: &str,
        records: &ProjectRecords,
        tasks: &[TaskRecord],
    ) -> Result<Self> {
        let names = tasks.iter().flat_map(|task| {
            let authors = task.comments.iter().filter_map(|comment| comment.author.as_ref());
            authors.chain(&task.assignee).chain(task.leases.iter().map(|lease| &lease.actor))
        });
        let names: BTreeSet<_> = names.chain(records.actors.iter().map(|actor| &actor.name)).collect();
        let [project, types, topics, actors] = call
            .read(
                [
                    formatcp!("{SELECT_PROJECTS} WHERE p.id = {PROJECT}"),
                    formatcp!("{SELECT_TASK_TYPES} WHERE y.project = {PROJECT}"),
                    formatcp!("SELECT topic FROM research WHERE project = {PROJECT}"),
                    "SELECT a.id, a.name FROM json_each(:actors) CROSS JOIN actors a ON a.name = value",
                ]
                .map(|text| call.sql(text).bind(":name", name).bind_json(":actors", &names)),
            )
            .await?;

        let record = records.project.clone().unwrap_or_default();
        let (project, set_up) = match project.first::<Project>()? {
            Some(project) if record.closed => (project, Vec::new()),
            Some(project) => project.require_open().map(|()| (project, Vec::new()))?,
            None => new_project(call, name, record)?,
        };
        let actors = actors.all::<NamedActor>()?.into_iter();
        let actors = actors.map(|actor| (actor.name.to_ascii_lowercase(), actor.id)).collect();
        let mut destination = Self { project, types: types.all()?, actors, clashing: Vec::new(), set_up };
        destination.add_actors(call, &records.actors)?;
        for task_type in &records.task_types {
            destination.add_type(call, task_type).map_err(|error| error.within("taskTypes"))?;
        }
        let topics: Vec<String> = topics.column()?;
        let is_new =
            |notes: &&ResearchRecord| !topics.iter().any(|had| had.eq_ignore_ascii_case(&notes.topic));
        destination
            .set_up
            .extend(records.research.iter().filter(is_new).flat_map(|notes| research(call, notes)));
        destination.set_up = destination.set_up.into_iter().map(|step| step.bind(":name", name)).collect();
        Ok(destination)
    }

    pub fn actor(&self, name: &str) -> Option<ActorId> {
        self.actors.get(&name.to_ascii_lowercase()).copied()
    }

    pub fn task_type(&self, key: &str) -> Result<&TaskType> {
        let found = self.types.iter().find(|task_type| task_type.is(key)).ok_or_else(|| unknown_type(key))?;
        if self.clashing.contains(&found.name) {
            return Err(Code::Conflict.because(format!(
                "The project's type {} has another template than the file's. Import into another project.",
                found.name
            )));
        }
        Ok(found)
    }

    /// They come inactive and with the least role, so that a file grants no access.
    fn add_actors(&mut self, call: &Call, actors: &[ActorRecord]) -> Result<()> {
        let mut missing: Vec<_> = actors.iter().filter(|actor| self.actor(&actor.name).is_none()).collect();
        missing.sort_by_key(|actor| actor.owner.is_some());
        for actor in missing {
            call.caller.may_manage(actor.kind)?;
            self.actors.insert(actor.name.to_ascii_lowercase(), ActorId(UNWRITTEN));
            let insert = call.sql(
                "INSERT OR IGNORE INTO actors (name, kind, role, owner, active, created_at)
                 VALUES (:who, :type, 'read_only', (SELECT id FROM actors WHERE name = :owner), 0, :now)",
            );
            self.set_up.extend([
                insert.bind(":who", &actor.name).bind(":type", actor.kind).bind(":owner", &actor.owner),
                NewEvent::new(EventKind::ActorCreated).with("name", &actor.name).log(call, None),
            ]);
        }
        Ok(())
    }

    fn add_type(&mut self, call: &Call, record: &TaskTypeRecord) -> Result<()> {
        if let Some(stored) = self.types.iter().find(|stored| stored.is(&record.name)) {
            if stored.template.as_deref() != record.template() {
                self.clashing.push(stored.name.clone());
            }
            return Ok(());
        }
        check_slug(&record.name)?;
        let templates = if record.templates.is_empty() { &[String::new()] } else { &record.templates[..] };
        let mut task_type = TaskType {
            row_id: TaskTypeId(UNWRITTEN),
            id: call.app.new_uuid(),
            name: record.name.clone(),
            template: record.template().map(str::to_owned),
            variables: Vec::new(),
            duplicate_handling: record.duplicate_handling.unwrap_or(DuplicateHandling::Allow),
            max_retries: record.max_retries,
            lease_duration_minutes: record.lease_minutes,
            version: templates.len() as i64,
        };
        task_type.declare_variables(&record.variables);
        let insert = call
            .sql(formatcp!(
                "INSERT INTO task_types (uuid, project, name, version, variables, duplicate_handling, max_retries,
                   lease_minutes, created_at, updated_at)
                 VALUES (coalesce((SELECT :wanted WHERE NOT EXISTS (SELECT 1 FROM task_types WHERE uuid = :wanted)), :uuid),
                   {PROJECT}, :type, :version, :variables, :duplicates, :max_retries, :lease_minutes, :now, :now)"
            ))
            .bind(":wanted", record.id.as_deref().and_then(as_uuid))
            .bind(":uuid", &task_type.id)
            .bind(":type", &task_type.name)
            .bind(":version", task_type.version)
            .bind_json(":variables", &task_type.variables)
            .bind(":duplicates", task_type.duplicate_handling)
            .bind(":max_retries", task_type.max_retries)
            .bind(":lease_minutes", task_type.lease_duration_minutes);
        let versions = call.sql(
            "INSERT INTO templates SELECT (SELECT max(id) FROM task_types), key + 1, nullif(value, '') FROM json_each(:templates)",
        );
        self.set_up.extend([insert, versions.bind_json(":templates", templates)]);
        self.types.push(task_type);
        Ok(())
    }
}

fn new_project(call: &Call, name: &str, record: ProjectRecord) -> Result<(Project, Vec<Statement>)> {
    check_slug(name)?;
    let project = Project {
        id: ProjectId(UNWRITTEN),
        uuid: call.app.new_uuid(),
        name: name.to_owned(),
        closed: record.closed,
        version: 1,
        config: record.config.unwrap_or_default().over(&Config::DEFAULT),
        created_at: record.created_at.unwrap_or(call.now()),
        updated_at: record.updated_at.unwrap_or(call.now()),
        title: record.title,
        description: record.description,
        instructions: record.instructions,
        rules: record.rules,
        workflow: record.workflow.as_ref().map_or_else(|| Ok(Workflow::default()), Workflow::validated)?,
    };
    project.require_room_for(project.review())?;
    let mut statements = projects::insert(call, &project);
    let rest = call.sql(
        "UPDATE projects SET closed = :closed, rules = :rules, created_at = :created, updated_at = :updated,
           uuid = coalesce((SELECT :wanted WHERE NOT EXISTS (SELECT 1 FROM projects WHERE uuid = :wanted)), uuid)
         WHERE name = :name",
    );
    statements.push(
        rest.bind(":closed", project.closed)
            .bind_json(":rules", &project.rules)
            .bind(":created", project.created_at)
            .bind(":updated", project.updated_at)
            .bind(":wanted", record.id.as_deref().and_then(as_uuid)),
    );
    Ok((project, statements))
}

fn research(call: &Call, record: &ResearchRecord) -> [Statement; 2] {
    let mut text = record.topic.clone();
    collect_text(&record.notes.0, &mut text);
    let insert = call.sql(formatcp!(
        "INSERT INTO research (project, topic, updated_by, updated_at, notes)
         VALUES ({PROJECT}, :topic, (SELECT id FROM actors WHERE name = :by), :at, :notes)"
    ));
    let index = call.sql("INSERT INTO research_search (rowid, text) VALUES (last_insert_rowid(), :text)");
    [
        insert
            .bind(":topic", &record.topic)
            .bind(":by", &record.updated_by)
            .bind(":at", record.updated_at)
            .bind_json(":notes", &record.notes),
        index.bind(":text", search::indexable(text)),
    ]
}

pub(super) fn as_uuid(key: &str) -> Option<&str> {
    uuid::Uuid::try_parse(key).is_ok_and(|uuid| uuid.to_string() == key).then_some(key)
}
