//! All that new tasks refer to, read in one round trip.

use std::collections::{BTreeSet, HashMap};

use super::assignee::Assignee;
use super::key::{NAMED_TASKS, deleted};
use super::{KeyedTask, REF, SELECT_TASKS, Task, TaskId, TaskKey, fingerprint};
use crate::catalog::prelude::*;
use crate::projects::{Project, ProjectId};
use crate::task_types::{SELECT_TASK_TYPES, TaskType, TaskTypeId};

pub(super) struct Context {
    pub project: Project,
    pub types: Vec<TaskType>,
    pub assignees: Vec<Assignee>,
    /// Stored tasks that the new ones go under, by canonical key.
    pub parents: HashMap<String, Task>,
    targets: HashMap<String, Target>,
    /// Live tasks that new ones would duplicate.
    pub originals: HashMap<(TaskTypeId, i64), Target>,
}

/// A stored task that a new one depends on, or duplicates.
#[derive(Clone, Deserialize)]
pub(super) struct Target {
    pub id: TaskId,
    pub completed: bool,
    #[serde(rename = "ref")]
    pub reference: String,
    deleted: bool,
}

const TARGET: &str =
    formatcp!("t.id, t.kind = 'completed' AS completed, {REF} AS ref, t.deleted_at IS NOT NULL AS deleted");

/// The live tasks whose type refuses or ignores duplicates, and whose fingerprint is in `:fingerprints`.
pub(super) const ORIGINALS: &str = "
    FROM json_each(:fingerprints) f CROSS JOIN tasks t INDEXED BY tasks_by_fingerprint ON t.fingerprint = f.value ->> 1
    WHERE t.task_type = (SELECT id FROM task_types WHERE project = :project AND duplicate_handling <> 'allow'
                         AND (name = f.value ->> 0 OR uuid = lower(f.value ->> 0)))
      AND t.project = :project AND t.status NOT IN ('failed', 'cancelled', 'deleted')";

impl Context {
    pub async fn read(
        call: &Call,
        project: ProjectId,
        project_name: &str,
        tasks: &[KeyedTask],
    ) -> Result<Self> {
        let local: BTreeSet<_> = tasks.iter().filter_map(|task| task.key.as_ref()).collect();
        let stored = |keys: &mut dyn Iterator<Item = &TaskKey>| -> BTreeSet<_> {
            keys.filter(|key| !local.contains(&key.0)).map(|key| key.canonical(Some(project_name))).collect()
        };
        let tasks = || tasks.iter().map(|keyed| &keyed.task);
        let type_keys: BTreeSet<_> = tasks().filter_map(|task| task.type_id.as_ref()).collect();
        let fingerprints: BTreeSet<_> = tasks()
            .filter_map(|task| {
                Some((
                    task.type_id.as_ref()?,
                    fingerprint(task.instructions.as_deref(), task.variables.as_ref()),
                ))
            })
            .collect();

        let [project_row, types, assignees, parents, targets, originals] = call
            .read([
                Project::select(call, project),
                call.sql(formatcp!(
                    "{SELECT_TASK_TYPES} WHERE y.project = :project
                     AND EXISTS (SELECT 1 FROM json_each(:types) WHERE y.name = value OR y.uuid = lower(value))"
                ))
                .bind(":project", project)
                .bind_json(":types", &type_keys),
                Assignee::select(call, tasks().filter_map(|task| task.assignee.as_ref())),
                call.sql(formatcp!("{SELECT_TASKS}, named.value AS key FROM {NAMED_TASKS}"))
                    .bind_json(":keys", &stored(&mut tasks().filter_map(|task| task.parent_id.as_ref()))),
                call.sql(formatcp!("SELECT {TARGET}, named.value AS key FROM {NAMED_TASKS}"))
                    .bind_json(":keys", &stored(&mut tasks().flat_map(|task| &task.depends_on))),
                call.sql(formatcp!("SELECT {TARGET}, t.task_type, t.fingerprint {ORIGINALS}"))
                    .bind(":project", project)
                    .bind_json(":fingerprints", &fingerprints),
            ])
            .await?;

        #[derive(Deserialize)]
        struct Named {
            key: String,
        }
        #[derive(Deserialize)]
        struct Identity {
            task_type: TaskTypeId,
            fingerprint: i64,
        }
        let identities = originals.all::<Identity>()?.into_iter().map(|row| (row.task_type, row.fingerprint));
        Ok(Self {
            project: project_row.one()?,
            types: types.all()?,
            assignees: assignees.all()?,
            parents: parents.all::<Named>()?.into_iter().map(|row| row.key).zip(parents.all()?).collect(),
            targets: targets.all::<Named>()?.into_iter().map(|row| row.key).zip(targets.all()?).collect(),
            originals: identities.zip(originals.all()?).collect(),
        })
    }

    pub fn parent(&self, key: &TaskKey) -> Result<&Task> {
        let parent =
            self.parents.get(&key.canonical(Some(&self.project.name))).ok_or_else(|| key.not_found())?;
        parent.require_present()?;
        if parent.project != self.project.id {
            return Err(Error::invalid(format!(
                "{} is in another project. A subtask belongs to its parent's.",
                parent.reference
            )));
        }
        Ok(parent)
    }

    pub fn target(&self, key: &TaskKey) -> Result<&Target> {
        let target = self.targets.get(&key.canonical(Some(&self.project.name)));
        let target = target.ok_or_else(|| key.not_found().within("no task in this call has that key"))?;
        if target.deleted { Err(deleted(&target.reference)) } else { Ok(target) }
    }
}
