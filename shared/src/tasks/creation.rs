//! Deciding what new tasks will be: their defaults, their links, and which are duplicates.

use std::collections::{HashMap, HashSet};

use super::assignee::Assignee;
use super::creation_context::{Context, Target};
use super::insert::{Place, Row};
use super::{
    Hold, KeyedTask, NewTask, Priority, Review, Task, TaskId, TaskKey, clean_locks, clean_tags, fingerprint,
    lane,
};
use crate::catalog::prelude::*;
use crate::links::cycles::{self, Vertex};
use crate::projects::ProjectHandle;
use crate::task_types::{DuplicateHandling, TaskType, unknown_type};
use crate::workflow::Kind;

/// New tasks that have passed every check, ready to be written.
pub(crate) struct Creation<'a> {
    pub(super) context: Context,
    pub(super) rows: Vec<Row<'a>>,
    /// For each task that was asked for: its key, where it is, and whether it was there already.
    pub(super) outcomes: Vec<(Option<&'a str>, Place, bool)>,
}

/// What a subtask takes from its parent.
#[derive(Clone)]
struct Heritage {
    priority: Priority,
    tags: Option<Vec<String>>,
    batch: Option<String>,
    review: Review,
    depth: u32,
    gated: bool,
}

impl<'a> Creation<'a> {
    pub async fn plan(call: &Call, project: &ProjectHandle, tasks: &'a [KeyedTask]) -> Result<Self> {
        let context = Context::read(call, project.id, &project.name, tasks).await?;
        context.project.require_open()?;
        let mut creation = Self { context, rows: Vec::with_capacity(tasks.len()), outcomes: Vec::new() };
        let in_place = |index: usize| {
            move |error: Error| {
                if tasks.len() == 1 {
                    error
                } else {
                    error.within(format_args!("item {index}")).with("index", index)
                }
            }
        };
        let keys = creation.place_all(tasks).map_err(|(index, error)| in_place(index)(error))?;
        for (index, keyed) in tasks.iter().enumerate() {
            if let (_, Place::New(_), false) = creation.outcomes[index] {
                let row = creation.row(call, &keyed.task, &keys).map_err(in_place(index))?;
                creation.rows.push(row);
            }
        }
        for parent in creation.rows.iter().filter_map(|row| row.parent?.new_index()).collect::<Vec<_>>() {
            creation.rows[parent].has_subtasks = true;
        }
        cycles::refuse_any(&creation.vertices())?;
        Ok(creation)
    }

    /// Makes the first task a goal that the queue passes over until it has subtasks.
    pub fn await_planning(&mut self) {
        if let Some(goal) = self.rows.first_mut().filter(|goal| !goal.has_subtasks) {
            goal.hold = Some(Hold::Unplanned);
        }
    }

    /// The stored tasks that the new ones lie under, depend on, or turned out to be.
    pub fn builds_on(&self) -> HashSet<TaskId> {
        let linked = self.rows.iter().flat_map(|row| row.targets.iter().copied().chain(row.parent));
        linked.chain(self.outcomes.iter().map(|(_, place, _)| *place)).filter_map(Place::stored).collect()
    }

    pub fn titles(&self) -> Vec<String> {
        self.rows.iter().map(|row| row.title.clone()).collect()
    }

    /// Finds the duplicates, and returns the place of each key. Keys can then be used before they are defined.
    fn place_all(&mut self, tasks: &'a [KeyedTask]) -> Result<HashMap<&'a str, Named>, (usize, Error)> {
        let (mut keys, mut seen, mut count) = (HashMap::new(), HashMap::new(), 0);
        for (index, KeyedTask { key, task }) in tasks.iter().enumerate() {
            let strict_type = self
                .task_type(task)
                .map_err(|error| (index, error))?
                .filter(|found| found.duplicate_handling != DuplicateHandling::Allow);
            let identity = strict_type.map(|found| {
                (found.row_id, fingerprint(task.instructions.as_deref(), task.variables.as_ref()))
            });
            let stored = identity.and_then(|identity| self.context.originals.get(&identity));
            let original = stored.map(Named::from).or_else(|| seen.get(&identity?).copied());
            if original.is_some()
                && strict_type.is_some_and(|found| found.duplicate_handling == DuplicateHandling::Fail)
            {
                let twin = stored.map_or("an earlier task in this call", |stored| &stored.reference);
                let message = format!("It duplicates {twin}: same type, variables and instructions.");
                return Err((
                    index,
                    Code::DuplicateTask
                        .because(message)
                        .with("existing", stored.map(|stored| &stored.reference)),
                ));
            }
            let named = original.unwrap_or(Named { place: Place::New(count), completed: false });
            count += usize::from(original.is_none());
            seen.extend(identity.map(|identity| (identity, named)));
            if let Some(key) = key.as_deref().filter(|key| keys.insert(*key, named).is_some()) {
                return Err((index, Error::invalid(format!("The key {key:?} is used twice."))));
            }
            self.outcomes.push((key.as_deref(), named.place, original.is_some()));
        }
        Ok(keys)
    }

    fn row(&self, call: &Call, task: &'a NewTask, keys: &HashMap<&str, Named>) -> Result<Row<'a>> {
        let project = &self.context.project;
        let task_type = self.task_type(task)?;
        task_type.map_or(Ok(()), |task_type| task_type.require_variables(task.variables.as_ref()))?;
        let parent = task
            .parent_id
            .as_ref()
            .map(|key| self.parent(call, key, keys).map_err(|error| error.within("parentId")));
        let (parent, heritage) = parent.transpose()?.unzip();
        let find = |key: &TaskKey| {
            keys.get(key.0.as_str()).copied().map_or_else(|| self.context.target(key).map(Named::from), Ok)
        };
        let targets = task
            .depends_on
            .iter()
            .map(find)
            .collect::<Result<Vec<_>>>()
            .map_err(|error| error.within("dependsOn"))?;

        let least_review = heritage.as_ref().map_or(project.review(), |parent| parent.review);
        let review = task.review.unwrap_or(least_review);
        least_review.check_change(review, &call.caller)?;
        project.require_room_for(review)?;
        let state = project.workflow.state(task.state.as_ref().unwrap_or(&project.workflow.initial_state))?;
        let kind = project.workflow.kind(state);
        if !matches!(kind, Kind::Queued | Kind::Waiting) {
            return Err(Error::invalid(format!(
                "state: a new task starts in a queued or waiting column, and {state} is {kind}."
            )));
        }

        let assignee = task
            .assignee
            .as_ref()
            .map(|name| Assignee::named(call, name, &self.context.assignees))
            .transpose()?;
        let assignee = assignee.map(|actor| actor.id);
        let tags = task.tags.as_deref().map_or_else(|| heritage.as_ref()?.tags.clone(), clean_tags);
        let batch = task.batch_id.clone().or_else(|| heritage.as_ref()?.batch.clone());
        let locks = clean_locks(task.locks.as_deref().unwrap_or_default())?;
        let type_id = task_type.map(|task_type| task_type.row_id);
        let max_retries = task.max_retries.or(task_type.and_then(|task_type| task_type.max_retries));
        Ok(Row {
            given: task,
            uuid: call.app.new_uuid(),
            title: task.title(task_type)?,
            state: state.to_owned(),
            kind,
            hold: task.hold.then_some(Hold::Held),
            gated: targets.iter().any(|target| !target.completed)
                || heritage.as_ref().is_some_and(|parent| parent.gated),
            has_subtasks: false,
            lane: lane(assignee, type_id, &batch, &tags, &locks),
            priority: task
                .priority
                .or(heritage.as_ref().map(|parent| parent.priority))
                .unwrap_or(Priority::Medium),
            assignee,
            parent,
            depth: heritage.map_or(0, |parent| parent.depth + 1),
            targets: targets.into_iter().map(|target| target.place).collect(),
            task_type: type_id,
            max_retries: max_retries.or(project.config.default_max_retries).unwrap_or_default(),
            lease_minutes: task_type.and_then(|task_type| task_type.lease_duration_minutes),
            review,
            batch,
            tags,
            locks,
        })
    }

    fn task_type(&self, task: &NewTask) -> Result<Option<&TaskType>> {
        let find = |key: &String| {
            self.context.types.iter().find(|task_type| task_type.is(key)).ok_or_else(|| unknown_type(key))
        };
        task.type_id.as_ref().map(find).transpose()
    }

    fn parent(&self, call: &Call, key: &TaskKey, keys: &HashMap<&str, Named>) -> Result<(Place, Heritage)> {
        let (place, heritage) = match keys.get(key.0.as_str()) {
            Some(named) => {
                let row = named.place.new_index().and_then(|index| self.rows.get(index));
                let row = row.ok_or_else(|| {
                    Error::invalid("a parent in the same call must be a new task that comes first.")
                })?;
                let Row { priority, review, depth, gated, .. } = *row;
                (
                    named.place,
                    Heritage {
                        priority,
                        tags: row.tags.clone(),
                        batch: row.batch.clone(),
                        review,
                        depth,
                        gated,
                    },
                )
            }
            None => {
                let task = self.context.parent(key)?;
                let Task { priority, review, depth, .. } = *task;
                let gated = task.blockers.is_some();
                (
                    Place::Stored(task.id),
                    Heritage {
                        priority,
                        tags: task.tags.clone(),
                        batch: task.batch.clone(),
                        review,
                        depth,
                        gated,
                    },
                )
            }
        };
        let limit = call.app.settings.max_task_depth;
        if heritage.depth >= limit {
            return Err(Error::invalid(format!(
                "subtasks may nest {limit} levels deep (TASKYARD_MAX_TASK_DEPTH). Add it higher up."
            )));
        }
        Ok((place, heritage))
    }

    /// The new tasks as a graph, labelled by key or title.
    pub(super) fn vertices(&self) -> Vec<Vertex> {
        let made = self.outcomes.iter().filter(|(_, _, existed)| !existed);
        let vertex = |((key, place, _), row): (&(Option<&str>, Place, bool), &Row)| Vertex {
            id: self.number(*place),
            label: key.unwrap_or(&row.title).to_owned(),
            parent: row.parent.map(|parent| self.number(parent)),
            targets: row.targets.iter().map(|target| self.number(*target)).collect(),
        };
        made.zip(&self.rows).map(vertex).collect()
    }
}

#[derive(Clone, Copy)]
struct Named {
    place: Place,
    completed: bool,
}

impl From<&Target> for Named {
    fn from(target: &Target) -> Self {
        Self { place: Place::Stored(target.id), completed: target.completed }
    }
}
