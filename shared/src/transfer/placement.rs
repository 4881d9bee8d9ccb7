//! Fitting a record to its project: its column, its defaults and its people.

use super::TaskRecord;
use super::destination::Destination;
use super::task_records::{CommentKind, Purpose};
use crate::catalog::prelude::*;
use crate::task_types::TaskType;
use crate::tasks::{Hold, NewTask, Priority, Review, clean_locks, clean_tags};
use crate::text;
use crate::workflow::{Kind, Workflow};

/// A record with nothing left to decide.
pub(super) struct Placed<'a> {
    pub record: TaskRecord,
    pub task_type: Option<&'a TaskType>,
    /// What could not be carried over as it was.
    pub notes: Vec<String>,
}

impl Destination {
    pub fn place(&self, call: &Call, record: &TaskRecord) -> Result<Placed<'_>> {
        let task_type = record.task_type.as_deref().map(|key| self.task_type(key)).transpose()?;
        let mut placed = Placed { record: record.clone(), task_type, notes: Vec::new() };
        let limit = call.app.settings.max_task_depth;
        if record.depth.is_some_and(|depth| depth > limit) {
            return Err(Error::invalid(format!(
                "Subtasks may nest {limit} levels deep. Raise the server's TASKYARD_MAX_TASK_DEPTH."
            )));
        }
        placed.settle_texts()?;
        placed.choose_column(&self.project.workflow);
        placed.name_people(self)?;
        placed.fill_defaults(call, self)?;
        Ok(placed)
    }
}

impl Placed<'_> {
    pub fn give_up_lease(&mut self, workflow: &Workflow) {
        self.record.leases.retain(|lease| lease.outcome.is_some());
        self.notes
            .push("The lease is left out: another here has its agent's name or one of its locks.".to_owned());
        self.choose_column(workflow);
    }

    fn settle_texts(&mut self) -> Result<()> {
        let record = &mut self.record;
        // A task with a history was valid when it was made, whatever its type has asked for since.
        if let Some(task_type) = self.task_type.filter(|_| record.history.is_empty()) {
            task_type.require_variables(record.variables.as_ref())?;
        }
        let texts = NewTask {
            title: record.title.take(),
            instructions: record.instructions.take(),
            variables: record.variables.take(),
            ..NewTask::default()
        };
        record.title = Some(texts.title(self.task_type)?);
        (record.instructions, record.variables) = (texts.instructions, texts.variables);
        record.tags = clean_tags(&record.tags).unwrap_or_default();
        record.locks = clean_locks(&record.locks)?.unwrap_or_default();
        Ok(())
    }

    fn choose_column(&mut self, workflow: &Workflow) {
        let record = &mut self.record;
        let named = record.state.as_deref().and_then(|state| workflow.state(state).ok());
        let queue = named.and_then(|state| workflow.queue_of(state)).unwrap_or(workflow.home());
        let named = named.filter(|state| record.kind.is_none_or(|kind| kind == workflow.kind(state)));
        let kind = record.kind.or(named.map(|state| workflow.kind(state)));
        let lease_fits = record.live_lease().is_some_and(|lease| {
            let leased_kind = if lease.purpose == Purpose::Work { Kind::Running } else { Kind::Review };
            named.is_some() && kind == Some(leased_kind) && workflow.states.contains(&lease.from_state)
        });
        if !lease_fits {
            record.leases.retain(|lease| lease.outcome.is_some());
        }
        let column = match (kind, &record.state) {
            (Some(Kind::Running), _) if !lease_fits => {
                self.notes.push("In progress, with no lease to carry over, so queued again.".to_owned());
                (record.worker, record.agent_name) = (None, None);
                Some(queue)
            }
            (Some(Kind::Queued), _) => Some(queue),
            (Some(Kind::Waiting), _) => named,
            (Some(kind), _) => named.or(workflow.first(kind)).or_else(|| {
                self.notes.push(format!("The workflow has no {kind} column, so put on hold."));
                None
            }),
            (None, Some(state)) => {
                let state = text::excerpt(state, 60);
                self.notes
                    .push(format!("The status {state:?} is not a column of the workflow, so put on hold."));
                None
            }
            (None, None) => Some(workflow.initial_state.as_str()),
        };
        if column.is_none() || record.hold == Some(Hold::Importing) {
            record.hold = Some(Hold::Held);
        }
        let column = column.unwrap_or(queue);
        (record.state, record.kind) = (Some(column.to_owned()), Some(workflow.kind(column)));
        record.failed &= record.kind == Some(Kind::Queued);
    }

    fn name_people(&mut self, destination: &Destination) -> Result<()> {
        let is_unknown = |name: &mut String| destination.actor(name).is_none();
        if let Some(name) = self.record.assignee.take_if(is_unknown) {
            self.notes.push(format!("There is no actor {:?}, so left unassigned.", text::excerpt(&name, 60)));
        }
        for comment in &mut self.record.comments {
            comment.agent_name = comment.agent_name.take().or(comment.author.take_if(is_unknown));
        }
        let live = self.record.leases.iter().filter(|lease| lease.outcome.is_none()).count();
        if live > usize::from(self.record.deleted_at.is_none()) {
            return Err(Error::invalid("leases: only one may have no outcome, and none of a deleted task."));
        }
        for lease in &mut self.record.leases {
            if is_unknown(&mut lease.actor) || lease.outcome.is_some() != lease.ended_at.is_some() {
                return Err(Error::invalid(
                    "leases: each needs a known actor, and endedAt with its outcome.",
                ));
            }
        }
        Ok(())
    }

    fn fill_defaults(&mut self, call: &Call, destination: &Destination) -> Result<()> {
        let (record, project) = (&mut self.record, &destination.project);
        let is_completed = record.kind == Some(Kind::Completed);
        let review = *record.review.get_or_insert(if is_completed { Review::None } else { project.review() });
        if is_completed {
            record.approved |= review != Review::None;
            record.completed_at =
                record.completed_at.or(record.updated_at).or(record.created_at).or(Some(call.now()));
        } else if record.kind != Some(Kind::Cancelled) {
            project.require_room_for(review)?;
        }
        record.priority.get_or_insert(Priority::Medium);
        let of_type = self.task_type.and_then(|task_type| task_type.max_retries);
        record.max_retries = record.max_retries.or(of_type).or(project.config.default_max_retries);
        record.template_version = record
            .template_version
            .filter(|&had| self.task_type.is_some_and(|now| now.version >= had.into()));
        if record.history.is_empty() {
            let of_type = self.task_type.and_then(|task_type| task_type.lease_duration_minutes);
            record.lease_minutes = record.lease_minutes.or(of_type);
            record.created_by.get_or_insert_with(|| call.caller.name.to_string());
        }
        let now = call.now();
        let created_at = *record.created_at.get_or_insert(now);
        record.updated_at.get_or_insert(created_at);
        record.queued_at.get_or_insert(now);
        for comment in &mut record.comments {
            comment.kind.get_or_insert(CommentKind::Comment);
            comment.created_at.get_or_insert(created_at);
        }
        for attachment in &mut record.attachments {
            attachment.created_at.get_or_insert(created_at);
        }
        Ok(())
    }
}
