//! Checking and writing one chunk of an import.

use std::collections::{BTreeMap, HashMap};

use super::destination::Destination;
use super::existing::Existing;
use super::insert::{self, Row};
use super::placement::Placed;
use super::{OlderTasks, ProjectRecords, TaskRecord};
use crate::catalog::prelude::*;
use crate::limits;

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
    /// From a dry run with willLink: what is needed to check the whole file for cycles through the project's tasks.
    pub older: OlderTasks,
}

impl Imported {
    /// Adds the next chunk's.
    pub fn add(&mut self, next: Self) {
        self.created += next.created;
        self.present += next.present;
        self.retitled += next.retitled;
        self.older.add(next.older);
        for (remark, keys) in next.notes {
            self.notes.entry(remark).or_default().extend(keys);
        }
    }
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
        let mut existing = Existing::read(call, destination, &self.tasks).await?;
        let (mut rows, mut report, mut depths) = (Vec::new(), Imported::default(), HashMap::new());
        for (index, task) in self.tasks.iter().enumerate() {
            let in_place = |error: Error| error.within(format_args!("tasks: item {index}"));
            if let Some(stored) = existing.tasks.get(&task.key) {
                report.present += 1;
                let title = destination.place(call, task).ok().and_then(|placed| placed.record.title);
                report.retitled += usize::from(title.is_some_and(|title| title != stored.title));
                continue;
            }
            let mut placed = destination.place(call, task).map_err(in_place)?;
            if existing.admit_task(destination, task) {
                if !existing.admit_lease(&placed.record) {
                    placed.give_up_lease(&destination.project.workflow);
                }
                self.join_parent(&mut placed, &existing, &depths).map_err(in_place)?;
                let Placed { record, task_type, .. } = placed;
                if depths.insert(&task.key, record.depth.unwrap_or(0)).is_some() {
                    return Err(in_place(Error::invalid("Its key is used twice.")));
                }
                let adopted = record.parent.as_ref().is_some_and(|key| existing.older(key).is_some());
                rows.push(Row { record, task_type, adopted });
            } else {
                placed.notes = vec!["Left out as duplicates, which their type does not allow.".to_owned()];
            }
            for note in placed.notes {
                report.notes.entry(note).or_default().push(task.key.clone());
            }
        }
        report.created = rows.len();
        if self.dry_run && self.will_link {
            report.older = OlderTasks::read(call, &existing, &self.tasks).await?;
        }
        Ok((rows, report))
    }

    /// Sets the task's depth from its parent's.
    fn join_parent(
        &self,
        Placed { record: task, notes, .. }: &mut Placed,
        existing: &Existing,
        new_depths: &HashMap<&String, u32>,
    ) -> Result<()> {
        if !self.will_link && (task.parent.is_some() || !task.links.is_empty()) {
            return Err(Error::invalid("It has a parent or links, so set willLink."));
        }
        let Some(key) = &task.parent else {
            task.depth = None;
            return Ok(());
        };
        let parent = existing.tasks.get(key);
        if parent.is_some_and(|parent| parent.moved) {
            return Err(Error::invalid(format!("Its parent, {key}, has moved to another project.")));
        }
        match parent.map(|parent| parent.depth).or(new_depths.get(key).copied()) {
            Some(depth) => task.depth = Some(depth + 1),
            // A dry run has not written the earlier chunks.
            None if self.dry_run => {}
            // It was left out as a duplicate, which may show only once an earlier chunk is written.
            None => {
                notes.push("The parent was not imported, so the task stands alone.".to_owned());
                (task.parent, task.depth) = (None, None);
            }
        }
        Ok(())
    }
}
