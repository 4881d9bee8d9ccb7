//! Writing new tasks: a fixed number of statements, however many there are.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde_json::json;

use super::creation_context::ORIGINALS;
use super::{Changes, Creation, Hold, NewTask, Priority, Review, Task, TaskId, fingerprint, search};
use crate::access::ActorId;
use crate::catalog::prelude::*;
use crate::links::cycles;
use crate::task_types::TaskTypeId;
use crate::workflow::Kind;

/// A task that is stored already, or the nth of the new ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Stored(TaskId),
    New(usize),
}

impl Place {
    pub fn stored(self) -> Option<TaskId> {
        match self {
            Self::Stored(task) => Some(task),
            Self::New(_) => None,
        }
    }

    pub fn new_index(self) -> Option<usize> {
        match self {
            Self::New(index) => Some(index),
            Self::Stored(_) => None,
        }
    }
}

pub(super) struct Row<'a> {
    pub given: &'a NewTask,
    pub uuid: String,
    pub title: String,
    pub state: String,
    pub kind: Kind,
    pub hold: Option<Hold>,
    pub gated: bool,
    pub has_subtasks: bool,
    pub lane: i64,
    pub priority: Priority,
    pub assignee: Option<ActorId>,
    pub parent: Option<Place>,
    pub depth: u32,
    pub targets: Vec<Place>,
    pub task_type: Option<TaskTypeId>,
    pub max_retries: u32,
    pub lease_minutes: Option<u32>,
    pub review: Review,
    pub batch: Option<String>,
    pub tags: Option<Vec<String>>,
    pub locks: Option<Vec<String>>,
}

/// SQL for the row id that [`Creation::number`] stands for, once the new tasks are in.
macro_rules! row_of {
    ($number:literal) => {
        concat!("(", $number, " + iif(", $number, " > 0, 0, (SELECT max(id) FROM tasks)))")
    };
}

/// Each row is an array, which is quicker to take apart than an object. Readiness is as it was read; `GATE` corrects it.
const INSERT_TASKS: &str = "
    INSERT INTO tasks (id, num, project, created_by, created_at, updated_at, queued_at, uuid, title, state, kind, lane,
      priority, max_retries, review, has_criteria, gated, subtasks, depth, parent, hold, not_before, delayed, due_at,
      assignee, task_type, fingerprint, lease_minutes, batch, tags, locks)
    SELECT last.id + j.key + 1, last.num + j.key + 1, :project, :actor, :now, :now, :now,
      j.value ->> 0, j.value ->> 1, j.value ->> 2, j.value ->> 3, j.value ->> 4, j.value ->> 5, j.value ->> 6,
      j.value ->> 7, j.value ->> 8, j.value ->> 9, j.value ->> 10, j.value ->> 11,
      j.value ->> 12 + iif(j.value ->> 12 > 0, 0, last.id + :count), j.value ->> 13, j.value ->> 14,
      coalesce(j.value ->> 14 > :now, 0), j.value ->> 15, j.value ->> 16, j.value ->> 17, j.value ->> 18,
      j.value ->> 19, j.value ->> 20, j.value ->> 21, j.value ->> 22
    FROM (SELECT (SELECT coalesce(max(id), 0) FROM tasks) AS id,
                 (SELECT coalesce(max(num), 0) FROM refs WHERE project = :project) AS num) last
    CROSS JOIN json_each(:rows) j";

const FIRST: &str = "((SELECT max(id) FROM tasks) - :count + 1)";

const INSERT_TEXTS: &str = formatcp!(
    "INSERT INTO task_texts SELECT {FIRST} + key, value ->> 0, value ->> 1, value ->> 2 FROM json_each(:rows)"
);

const INDEX: &str =
    formatcp!("INSERT INTO task_search (rowid, text) SELECT {FIRST} + key, value FROM json_each(:rows)");

const LOG: &str = formatcp!(
    "INSERT INTO events (at, kind, actor, project, task, state, status)
     SELECT :now, 'task_created', :actor, project, id, state, status FROM tasks WHERE id >= {FIRST}"
);

const LINK: &str = formatcp!(
    "INSERT OR IGNORE INTO links (task, target, kind, unmet, created_by, created_at)
     SELECT {}, o.id, 'depends_on', o.kind <> 'completed', :actor, :now
     FROM json_each(:rows) j CROSS JOIN tasks o ON o.id = {}",
    row_of!("j.value ->> 0"),
    row_of!("j.value ->> 1")
);

const GATE: &str = formatcp!(
    "INSERT INTO gate SELECT id, :now FROM tasks WHERE id >= {FIRST} AND (gated OR :any_links OR parent IS NOT NULL)"
);

impl Creation<'_> {
    /// Joins each task that was asked for, in order, as `t`; `asked.value` is `[key, _, whether it existed]`.
    pub const ASKED: &'static str =
        formatcp!("json_each(:asked) asked CROSS JOIN tasks t ON t.id = {}", row_of!("asked.value ->> 1"));

    /// Commits the tasks, then `afterwards`. `answer` is a query for the reply's JSON, and can use [`Self::ASKED`].
    pub async fn commit<T: DeserializeOwned>(
        self,
        call: &Call,
        afterwards: Vec<Statement>,
        answer: Statement,
    ) -> Result<T> {
        let mut changes = Changes::default();
        let parents = self.stored_parents();
        let has_links = self.rows.iter().any(|row| !row.targets.is_empty());
        self.guard(call, &mut changes);
        for parent in parents.values() {
            changes.save(adopting(call, (*parent).clone())?);
        }
        let mut statements = changes.statements(call);
        statements.extend(self.inserts(call, has_links));
        let roots: Vec<_> = parents.into_keys().collect();
        if !roots.is_empty() {
            statements.extend(has_links.then(|| cycles::guard(call, &roots, None)));
            let settle = "INSERT INTO settle SELECT (SELECT max(id) FROM tasks WHERE parent = value AND status <> 'deleted'), :now FROM json_each(:parents)";
            statements.push(call.sql(settle).bind_json(":parents", &roots));
        }
        statements.extend(afterwards);

        let asked: Vec<_> =
            self.outcomes.iter().map(|(key, place, existed)| (key, self.number(*place), existed)).collect();
        match call.create(statements, answer.bind_json(":asked", &asked)).await {
            Err(error) => Err(cycles::explain(call, error, self.vertices()).await),
            created => created,
        }
    }

    /// A stored task's row id, or for a new one, its distance from the last: 0 or less.
    pub(super) fn number(&self, place: Place) -> i64 {
        match place {
            Place::Stored(id) => id.0,
            Place::New(index) => index as i64 + 1 - self.rows.len() as i64,
        }
    }

    fn stored_parents(&self) -> BTreeMap<TaskId, &Task> {
        let is_used =
            |parent: &&Task| self.rows.iter().any(|row| row.parent == Some(Place::Stored(parent.id)));
        self.context.parents.values().filter(is_used).map(|parent| (parent.id, parent)).collect()
    }

    fn guard(&self, call: &Call, changes: &mut Changes) {
        changes.guard(self.context.project.guard(call));
        for task_type in &self.context.types {
            changes.guard(task_type.guard(call));
        }
        let typed = self.rows.iter().filter_map(|row| Some((row.given.type_id.as_ref()?, row.fingerprint())));
        let fingerprints: BTreeSet<_> = typed.collect();
        if !fingerprints.is_empty() {
            let no_duplicates = call.sql(formatcp!("INSERT INTO stale SELECT 1 {ORIGINALS}"));
            changes.guard(
                no_duplicates
                    .bind(":project", self.context.project.id)
                    .bind_json(":fingerprints", &fingerprints),
            );
        }
    }

    fn inserts(&self, call: &Call, has_links: bool) -> Vec<Statement> {
        let rows = || self.rows.iter();
        let tasks: Vec<_> = rows().map(|row| self.columns(row)).collect();
        let texts: Vec<_> = rows()
            .map(|Row { given, .. }| (&given.criteria, &given.variables, &given.instructions))
            .collect();
        let words: Vec<_> = rows()
            .map(|row| {
                search::task_text(&row.title, row.given.instructions.as_deref(), row.given.variables.as_ref())
            })
            .collect();
        let links = rows()
            .enumerate()
            .flat_map(|(index, row)| row.targets.iter().map(move |target| [Place::New(index), *target]));
        let links: Vec<_> = links.map(|ends| ends.map(|end| self.number(end))).collect();

        let sql =
            |text| call.sql(text).bind(":count", self.rows.len()).bind(":project", self.context.project.id);
        vec![
            sql(INSERT_TASKS).bind_json(":rows", &tasks),
            sql(INSERT_TEXTS).bind_json(":rows", &texts),
            sql(INDEX).bind_json(":rows", &words),
            sql(LOG),
            sql(LINK).bind_json(":rows", &links),
            sql(GATE).bind(":any_links", has_links),
        ]
    }

    fn columns(&self, row: &Row) -> serde_json::Value {
        let millis = |time: Option<Timestamp>| time.map(Timestamp::millis);
        json!([
            row.uuid,
            row.title,
            row.state,
            row.kind,
            row.lane,
            row.priority.rank(),
            row.max_retries,
            row.review,
            row.given.criteria.is_some(),
            row.gated,
            row.has_subtasks.then_some("open"),
            row.depth,
            row.parent.map(|parent| self.number(parent)),
            row.hold,
            millis(row.given.not_before),
            millis(row.given.due_at),
            row.assignee,
            row.task_type,
            row.task_type.map(|_| row.fingerprint()),
            row.lease_minutes,
            row.batch,
            row.tags,
            row.locks,
        ])
    }
}

impl Row<'_> {
    fn fingerprint(&self) -> i64 {
        fingerprint(self.given.instructions.as_deref(), self.given.variables.as_ref())
    }
}

/// Readies a stored task for new subtasks, which it will wait for.
fn adopting(call: &Call, mut parent: Task) -> Result<Task> {
    if parent.kind == Kind::Review || (parent.kind.has_ended() && !parent.self_completed) {
        let message =
            format!("{} is {}, so it takes no subtasks. Reopen it first.", parent.reference, parent.status);
        return Err(Code::InvalidTransition.because(message));
    }
    parent.require_holder(call)?;
    parent.put_back(call, "It was split into subtasks.");
    parent.hold.take_if(|hold| *hold == Hold::Unplanned);
    parent.log(NewEvent::new(EventKind::TaskUpdated).with("note", "It has new subtasks."));
    Ok(parent)
}
