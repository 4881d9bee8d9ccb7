//! Checking and writing one chunk of an import.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::destination::Destination;
use super::insert::{self, Row};
use super::placement::Placed;
use super::{ProjectRecords, TaskRecord};
use crate::catalog::prelude::*;
use crate::limits;
use crate::task_types::{DuplicateHandling, TaskTypeId};
use crate::tasks::fingerprint;
use crate::workflow::Kind;

/// Write up to 1,000 tasks as they were elsewhere, skipping those that the project has. `taskyard import` drives it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportTasks {
    /// Made if it does not exist
    project_id: String,
    /// As export_project gives them. Whatever the server lacks is made first.
    records: Option<ProjectRecords>,
    /// As export_tasks gives them, parents first
    #[serde(default)]
    #[schemars(length(max = limits::TASKS_PER_CALL))]
    tasks: Vec<TaskRecord>,
    /// Hold them until link_imported_tasks. Needed if any has links, a parent or subtasks.
    #[serde(default)]
    will_link: bool,
    /// Check and count, but change nothing
    #[serde(default)]
    dry_run: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub created: usize,
    /// Tasks that the project had already, and that are left as they are.
    pub present: usize,
    /// How many of those have another title there.
    pub retitled: usize,
    /// What could not be carried over as it was, with the keys of the tasks concerned.
    pub notes: BTreeMap<String, Vec<String>>,
}

/// SQL for the row id of the task that `:project` knows by the key `k.value`.
pub(super) const KNOWN_TASK: &str = "
    coalesce((SELECT task FROM imported WHERE project = :project AND key = k.value),
             (SELECT id FROM tasks WHERE uuid = k.value AND project = :project))";

const STORED: &str = formatcp!(
    "SELECT k.value AS key, t.title, t.depth, t.hold IS 'importing' AS unlinked, t.project <> :project AS moved
     FROM json_each(:keys) k CROSS JOIN tasks t ON t.id = {KNOWN_TASK}"
);

const ORIGINALS: &str = "
    SELECT json_array(t.task_type, t.fingerprint) FROM json_each(:fingerprints) f
    CROSS JOIN tasks t INDEXED BY tasks_by_fingerprint ON t.fingerprint = f.value ->> 1
    WHERE +t.task_type = f.value ->> 0 AND t.status NOT IN ('failed', 'cancelled', 'deleted')";

#[derive(Deserialize)]
struct Stored {
    key: String,
    title: String,
    depth: u32,
    unlinked: bool,
    moved: bool,
}

impl Operation for ImportTasks {
    const SPEC: Spec = Spec::new(
        "import_tasks",
        Effect::Advance,
        Role::Admin,
        (Method::POST, "/projects/{projectId}/import"),
    )
    .server_wide();
    type Output = Imported;

    async fn run(&self, call: &Call) -> Result<Imported> {
        let records = self.records.clone().unwrap_or_default();
        let mut destination = Destination::read(call, &self.project_id, &records, &self.tasks).await?;
        if !self.dry_run && !destination.set_up.is_empty() {
            self.plan(call, &destination).await?;
            call.commit(destination.set_up).await?;
            destination = Destination::read(call, &self.project_id, &records, &self.tasks).await?;
        }
        let (rows, report) = self.plan(call, &destination).await?;
        if !self.dry_run && !rows.is_empty() {
            call.commit(insert::statements(call, &destination, rows, self.will_link)?).await?;
        }
        Ok(report)
    }
}

impl ImportTasks {
    async fn plan<'a>(&self, call: &Call, destination: &'a Destination) -> Result<(Vec<Row<'a>>, Imported)> {
        let keys: HashSet<_> =
            self.tasks.iter().flat_map(|task| task.parent.iter().chain([&task.key])).collect();
        let identities: Vec<_> = self.tasks.iter().filter_map(|task| identity(destination, task)).collect();
        let [stored, originals] = call
            .read([
                call.sql(STORED).bind(":project", destination.project.id).bind_json(":keys", &keys),
                call.sql(ORIGINALS).bind_json(":fingerprints", &identities),
            ])
            .await?;
        let stored: HashMap<_, _> =
            stored.all::<Stored>()?.into_iter().map(|task| (task.key.clone(), task)).collect();
        let originals = originals.column::<Json>()?.into_iter().map(|pair| serde_json::from_value(pair.0));
        let mut originals = originals.collect::<Result<HashSet<(TaskTypeId, i64)>, _>>()?;

        let (mut rows, mut report, mut depths) = (Vec::new(), Imported::default(), HashMap::new());
        for (index, task) in self.tasks.iter().enumerate() {
            let in_place = |error: Error| error.within(format_args!("tasks: item {index}"));
            if let Some(stored) = stored.get(&task.key) {
                report.present += 1;
                let title = destination.place(call, task).ok().and_then(|placed| placed.record.title);
                report.retitled += usize::from(title.is_some_and(|title| title != stored.title));
                continue;
            }
            let Placed { mut record, task_type, mut notes } =
                destination.place(call, task).map_err(in_place)?;
            if identity(destination, task).is_some_and(|identity| !originals.insert(identity)) {
                notes = vec!["Left out as duplicates, which their type does not allow.".to_owned()];
            } else {
                let adopted = self.join_parent(&mut record, &stored, &depths).map_err(in_place)?;
                if depths.insert(&task.key, record.depth.unwrap_or(0)).is_some() {
                    return Err(in_place(Error::invalid("Its key is used twice.")));
                }
                rows.push(Row { record, task_type, adopted });
            }
            for note in notes {
                report.notes.entry(note).or_default().push(task.key.clone());
            }
        }
        report.created = rows.len();
        Ok((rows, report))
    }

    /// Sets the task's depth from its parent's, and says whether that parent is older than this import.
    fn join_parent(
        &self,
        task: &mut TaskRecord,
        stored: &HashMap<String, Stored>,
        new_depths: &HashMap<&String, u32>,
    ) -> Result<bool> {
        if !self.will_link && (task.parent.is_some() || !task.links.is_empty()) {
            return Err(Error::invalid("It has a parent or links, so set willLink."));
        }
        let Some(key) = &task.parent else {
            task.depth = None;
            return Ok(false);
        };
        let parent = stored.get(key);
        if parent.is_some_and(|parent| parent.moved) {
            return Err(Error::invalid(format!("Its parent, {key}, has moved to another project.")));
        }
        match parent.map(|parent| parent.depth).or(new_depths.get(key).copied()) {
            Some(depth) => task.depth = Some(depth + 1),
            // A dry run has not written the earlier chunks.
            None if self.dry_run => {}
            None => return Err(Error::invalid(format!("Its parent, {key}, must come first."))),
        }
        Ok(parent.is_some_and(|parent| !parent.unlinked))
    }
}

/// What makes a task a duplicate, if its type allows none. Taskyard's own tasks have passed that check already.
fn identity(destination: &Destination, task: &TaskRecord) -> Option<(TaskTypeId, i64)> {
    let task_type = destination.task_type(task.task_type.as_deref()?).ok()?;
    let is_live = !task.failed && task.kind != Some(Kind::Cancelled);
    (task_type.duplicate_handling != DuplicateHandling::Allow && is_live && task.history.is_empty())
        .then(|| (task_type.row_id, fingerprint(task.instructions.as_deref(), task.variables.as_ref())))
}
