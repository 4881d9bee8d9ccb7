//! Adding and removing links between tasks, with all that follows from it.

use super::cycles::{self, Vertex};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::macros::word_enum;
use crate::projects::ProjectId;
use crate::tasks::{NAMED_TASKS, REF, Status, TASK, Task, TaskId, TaskKey, deleted, log_for_task};

word_enum! {
    /// Only `depends_on` holds a task back.
    pub enum LinkKind { DependsOn = "depends_on" | "blocks", RelatesTo = "relates_to", DiscoveredFrom = "discovered_from" }
}

/// The far end of a link.
#[derive(Clone, Deserialize)]
pub(crate) struct Target {
    pub id: TaskId,
    #[serde(rename = "ref")]
    pub reference: String,
    pub project: ProjectId,
    pub status: Status,
    key: Option<String>,
}

pub(super) const TARGET: &str = formatcp!("t.id, {REF} AS ref, t.project, t.status");

impl Target {
    /// Finds the tasks with these keys, of which a bare number belongs to `project`.
    pub fn select(call: &Call, project: Option<&str>, keys: &[TaskKey]) -> Statement {
        let keys: Vec<_> =
            keys.iter().map(|key| key.canonical(project.or(call.project.as_deref()))).collect();
        call.sql(formatcp!("SELECT {TARGET}, named.value AS key FROM {NAMED_TASKS}"))
            .bind_json(":keys", &keys)
    }

    /// One for each key, from the rows of [`Self::select`].
    pub fn each(call: &Call, project: Option<&str>, keys: &[TaskKey], rows: &Rows) -> Result<Vec<Self>> {
        let found: Vec<Self> = rows.all()?;
        let find = |key: &TaskKey| {
            let canonical = Some(key.canonical(project.or(call.project.as_deref())));
            found
                .iter()
                .find(|target| target.key == canonical)
                .cloned()
                .ok_or_else(|| key.not_found().within("dependsOn"))
        };
        keys.iter().map(find).collect()
    }
}

const FAMILY: &str = "(SELECT :task UNION ALL SELECT task FROM ancestry WHERE ancestor = :task)";

/// The statements that link `task` to new `targets`, and what they add to the graph, for [`cycles::explain`].
pub(crate) fn link(
    call: &Call,
    task: &Task,
    kind: LinkKind,
    targets: &[Target],
) -> Result<(Vec<Statement>, Vec<Vertex>)> {
    let ids: Vec<_> = targets.iter().map(|target| target.id).collect();
    let added = Vertex {
        id: task.id.0,
        label: task.reference.clone(),
        parent: None,
        targets: ids.iter().map(|id| id.0).collect(),
    };
    if let Some(target) = targets.iter().find(|target| target.status == Status::Deleted) {
        return Err(deleted(&target.reference));
    }
    if ids.contains(&task.id) {
        let cycle = [&task.reference; 2];
        return Err(Code::DependencyConflict
            .because(format!("{} cannot be linked to itself.", task.reference))
            .with("cycle", cycle));
    }
    let insert = call
        .sql(
            "INSERT INTO links (task, target, kind, unmet, created_by, created_at)
              SELECT :task, t.id, :link, :link = 'depends_on' AND t.kind <> 'completed', :actor, :now
              FROM json_each(:targets) CROSS JOIN tasks t ON t.id = value",
        )
        .bind(":task", task.id)
        .bind(":link", kind)
        .bind_json(":targets", &ids);
    let is_new = "INSERT INTO stale SELECT 1 FROM links WHERE task = :task AND kind = :link AND target IN (SELECT value FROM json_each(:targets))";
    let mut statements = vec![insert.with_sql(is_new), insert.clone()];
    statements.extend(log(call, EventKind::DependencyAdded, task, kind, targets));
    if kind == LinkKind::DependsOn {
        let release = insert.with_sql(formatcp!(
            "UPDATE leases SET outcome = 'released', ended_at = :now, note = 'It gained a dependency that is not completed.'
             WHERE outcome IS NULL AND purpose = 'work' AND task IN {FAMILY}
               AND EXISTS (SELECT 1 FROM links WHERE task = :task AND unmet AND target IN (SELECT value FROM json_each(:targets)))"
        ));
        statements.extend([cycles::guard(call, &ids, Some(task.id)), gate(call, task), release]);
    }
    Ok((statements, vec![added]))
}

pub(crate) fn unlink(call: &Call, task: &Task, kind: LinkKind, targets: &[Target]) -> Vec<Statement> {
    let delete = call
        .sql("DELETE FROM links WHERE task = :task AND kind = :link AND target IN (SELECT value FROM json_each(:targets))")
        .bind(":task", task.id)
        .bind(":link", kind)
        .bind_json(":targets", &targets.iter().map(|target| target.id).collect::<Vec<_>>());
    [delete]
        .into_iter()
        .chain(log(call, EventKind::DependencyRemoved, task, kind, targets))
        .chain([gate(call, task)])
        .collect()
}

/// One event for the targets in each project, so that each can be hidden from those who may not see it.
fn log(call: &Call, event: EventKind, task: &Task, kind: LinkKind, targets: &[Target]) -> Vec<Statement> {
    let mut by_project = std::collections::BTreeMap::<_, Vec<_>>::new();
    for target in targets {
        by_project.entry(target.project).or_default().push(&target.reference);
    }
    let event =
        |(project, refs)| NewEvent::new(event).with("type", kind).with("dependsOn", refs).telling_of(project);
    by_project.into_iter().flat_map(|group| log_for_task(call, task.id, &event(group))).collect()
}

fn gate(call: &Call, task: &Task) -> Statement {
    call.sql("INSERT INTO gate_family VALUES (:task, :now)").bind(":task", task.id)
}

/// The dependencies of [`TASK`] that the caller may see. A replacement leaves the others alone.
pub(crate) const CURRENT: &str = formatcp!(
    "SELECT {TARGET} FROM links l CROSS JOIN tasks t ON t.id = l.target
     WHERE :replacing AND l.task = {TASK} AND l.kind = 'depends_on' AND (:scope IS NULL OR t.project IN {SCOPE})"
);

/// Like [`link`], but makes `wanted` the task's only dependencies.
pub(crate) fn replace(
    call: &Call,
    task: &Task,
    current: &[Target],
    wanted: &[Target],
) -> Result<(Vec<Statement>, Vec<Vertex>)> {
    let not_in = |these: &[Target], those: &[Target]| {
        let mut seen: std::collections::HashSet<_> = those.iter().map(|target| target.id).collect();
        these.iter().filter(|target| seen.insert(target.id)).cloned().collect::<Vec<_>>()
    };
    let (linking, added) = link(call, task, LinkKind::DependsOn, &not_in(wanted, current))?;
    Ok(([unlink(call, task, LinkKind::DependsOn, &not_in(current, wanted)), linking].concat(), added))
}
