//! Moving a card. Every route that moves one (transition, update, verdict, bulk change, new workflow) comes here.

use super::words::Subtasks;
use super::{Hold, Review, Status, Task};
use crate::access::ActorKind;
use crate::catalog::prelude::*;
use crate::projects::Project;
use crate::queue::{Claimant, Holder};
use crate::text;
use crate::workflow::{Kind, Workflow};

const REJECTIONS_TO_PARK: u32 = 3;

impl Task {
    /// Moves the card to `target`, where `agent` is the name under which the caller acts, if it gave one.
    pub fn move_to(
        &mut self,
        call: &Call,
        project: &Project,
        target: &str,
        agent: Option<&str>,
    ) -> Result<()> {
        let workflow = &project.workflow;
        let (from, to) = (self.kind, workflow.kind(target));
        let is_onward = to == Kind::Completed || workflow.onward(&self.state).contains(&target);
        if is_onward || matches!(to, Kind::Review | Kind::Running) {
            self.require_holder(call)?;
        }
        if matches!(to, Kind::Review | Kind::Completed)
            && !matches!(from, Kind::Running | Kind::Review | Kind::Completed)
        {
            self.require_unblocked(call)?;
        }
        let approves = || {
            to == Kind::Completed || (to != Kind::Review && workflow.approval(&self.state) == Some(target))
        };
        let is_approval = from == Kind::Review && approves();
        let is_rejection = from == Kind::Review && !is_approval && matches!(to, Kind::Queued | Kind::Running);
        if is_approval {
            self.require_unblocked(call)?;
            self.require_reviewer(call, agent)?;
        }
        self.approved =
            is_approval || (self.approved && is_onward && from != Kind::Review && to != Kind::Review);
        if to == Kind::Completed && self.review != Review::None && !self.approved {
            let cause = format!(
                "{} needs {} review first: submit it, or use complete_task.",
                self.reference, self.review
            );
            return Err(self.for_a_person(call, workflow.refusal(&self.state, cause)));
        }

        let kind = match (from, to) {
            _ if is_rejection => EventKind::TaskRejected,
            (_, Kind::Completed) => EventKind::TaskCompleted,
            (_, Kind::Cancelled) => EventKind::TaskCancelled,
            (_, Kind::Review) => EventKind::TaskSubmitted,
            (from, _) if from.has_ended() => EventKind::TaskReopened,
            _ => EventKind::TaskTransitioned,
        };
        let starts = to == Kind::Running && from != Kind::Running;
        if !starts || kind != EventKind::TaskTransitioned {
            self.log(NewEvent::new(kind).with("from", &self.state));
        }
        if from == Kind::Review {
            self.hold.take_if(|hold| *hold == Hold::Releases);
        }
        self.rejections += u32::from(is_rejection);
        if starts {
            return self.start(call, project, target, Claimant::moving(call, agent));
        }
        self.land(call, target, to, is_onward);
        if is_rejection && self.rejections >= REJECTIONS_TO_PARK {
            self.hold = Some(Hold::Rejections);
        }
        Ok(())
    }

    /// Moves the card to wherever gives it this status.
    pub fn set_status(
        &mut self,
        call: &Call,
        project: &Project,
        status: Status,
        agent: Option<&str>,
    ) -> Result<()> {
        let workflow = &project.workflow;
        match (status, self.kind) {
            _ if status == self.status => {}
            (Status::Failed, _) => self.fail(call, workflow)?,
            (Status::Queued, Kind::Running) => self.put_back(call, "Its status was set to queued."),
            (Status::Queued, Kind::Queued) if self.failed => self.requeue(call, workflow),
            (Status::Queued, Kind::Queued) => {
                let before = self.editable();
                self.lift_hold();
                self.log_edits(&before, &self.editable());
            }
            (Status::Running, Kind::Queued) => {
                let target = workflow.claim_target(workflow.state(&self.state)?);
                self.start(call, project, target, Claimant::moving(call, agent))?;
            }
            _ => self.move_to(call, project, self.target_for(workflow, status)?, agent)?,
        }
        Ok(())
    }

    /// Readies the task for a lease, which the save then inserts. The lease moves the card to `target`.
    pub fn start(&mut self, call: &Call, project: &Project, target: &str, claimant: Claimant) -> Result<()> {
        project.require_open()?;
        self.require_unblocked(call)?;
        let caller = &call.caller;
        let is_mine =
            self.assignee.is_none_or(|assignee| assignee == caller.actor || Some(assignee) == caller.owner);
        if self.asking {
            let waiting =
                format!("{} waits for an answer to its question. See answer_question.", self.reference);
            return Err(self.for_a_person(call, Code::Conflict.because(waiting)));
        }
        if claimant.agent.is_none() {
            self.assignee.get_or_insert(caller.actor);
        } else if !is_mine {
            let assignee = self.assignee_name.as_deref().unwrap_or_default();
            return Err(Code::Conflict.because(format!("{} is assigned to {assignee}.", self.reference)));
        }
        if self.kind != Kind::Queued || self.failed {
            self.land(call, &self.queue_in(&project.workflow), Kind::Queued, false);
        }
        self.starts = Some((target.to_owned(), claimant));
        Ok(())
    }

    /// Puts the card back at the start with a clean slate.
    pub fn requeue(&mut self, call: &Call, workflow: &Workflow) {
        let target = self.queue_in(workflow);
        self.log(NewEvent::new(EventKind::TaskRetried).with("from", &self.state));
        self.land(call, &target, Kind::Queued, false);
        (self.attempts, self.rejections, self.approved, self.hold) = (0, 0, false, None);
        self.not_before = None;
    }

    /// Ends a running task's lease without spending its attempt.
    pub fn put_back(&mut self, call: &Call, why: &str) {
        let Some(origin) = self.holder.as_ref().map(|holder| holder.from_state.clone()) else { return };
        self.ends_lease = true;
        if self.kind == Kind::Running {
            self.log(NewEvent::new(EventKind::TaskReleased).with("from", &self.state).with("note", why));
            self.land(call, &origin, Kind::Queued, false);
        }
    }

    /// Gives up on the task for good.
    fn fail(&mut self, call: &Call, workflow: &Workflow) -> Result<()> {
        self.require_holder(call)?;
        let origin = self
            .holder
            .as_ref()
            .filter(|_| self.kind == Kind::Running)
            .map(|holder| holder.from_state.clone());
        let target = origin.unwrap_or_else(|| self.queue_in(workflow));
        let attempts = self.attempts;
        self.log(NewEvent::new(EventKind::TaskFailed).with("from", &self.state));
        self.land(call, &target, Kind::Queued, false);
        (self.failed, self.attempts, self.approved) = (true, attempts, false);
        Ok(())
    }

    /// The queued column that the card is in, or else the workflow's first.
    fn queue_in(&self, workflow: &Workflow) -> String {
        if self.kind == Kind::Queued { self.state.clone() } else { workflow.home().to_owned() }
    }

    /// Where a change of `status` takes the card.
    fn target_for<'a>(&self, workflow: &'a Workflow, status: Status) -> Result<&'a str> {
        let from = workflow.state(&self.state)?;
        let next_to = |from: &str, kind| {
            workflow.moves(from).into_iter().map(|step| step.to).find(|to| workflow.kind(to) == kind)
        };
        let needs_review = self.review != Review::None && !self.approved;
        let target = match status {
            Status::Completed if self.kind == Kind::Review => workflow.approval(from),
            Status::Completed => workflow.completion(workflow.claim_target(from), None, needs_review),
            Status::Running => next_to(from, Kind::Running),
            Status::Queued => next_to(from, Kind::Queued),
            Status::Review => next_to(workflow.claim_target(from), Kind::Review),
            Status::Waiting => next_to(from, Kind::Waiting),
            Status::Cancelled => next_to(from, Kind::Cancelled),
            Status::Blocked | Status::Failed | Status::Deleted => None,
        };
        target.ok_or_else(|| {
            workflow.refusal(from, format!("No single transition makes {} {status}.", self.reference))
        })
    }

    /// An agent leaves alone the work of a lease that is not its own actor's, or its owner's. People steer.
    pub fn require_holder(&self, call: &Call) -> Result<()> {
        let is_foreign = |holder: &&Holder| {
            holder.actor != call.caller.actor
                && !(holder.agent.is_none() && Some(holder.actor) == call.caller.owner)
        };
        match self.holder.as_ref().filter(is_foreign).filter(|holder| !holder.has_lapsed(call.now())) {
            Some(holder) if call.caller.kind == ActorKind::AiAgent => Err(holder.in_the_way(&self.reference)),
            _ => Ok(()),
        }
    }

    pub fn require_unblocked(&self, call: &Call) -> Result<()> {
        let waits_for = |what: String| {
            Code::DependencyConflict.because(format!("{} is blocked: it waits for {what}.", self.reference))
        };
        if let Some(blockers) = &self.blockers {
            let described = blockers.iter().map(|blocker| match blocker.status {
                Some(status) => format!("{} ({status})", blocker.reference),
                None => "a hidden task".to_owned(),
            });
            return Err(waits_for(text::list(described)).with("blockedBy", blockers));
        }
        if self.subtasks == Some(Subtasks::Open) {
            return Err(waits_for("its subtasks".to_owned()));
        }
        match self.not_before.filter(|time| *time > call.now()) {
            Some(time) => Err(waits_for(format!("its notBefore, {time}"))),
            None => Ok(()),
        }
    }

    /// The bookkeeping of any move, once it is allowed.
    fn land(&mut self, call: &Call, target: &str, to: Kind, is_onward: bool) {
        let from = std::mem::replace(&mut self.kind, to);
        let now = call.now().millis();
        target.clone_into(&mut self.state);
        self.ends_lease = !(from == Kind::Running && to == Kind::Running);
        if from.has_ended() {
            self.rejections = 0;
        }
        match to {
            Kind::Running => {}
            Kind::Queued | Kind::Waiting => {
                let is_handed_back = from == Kind::Running && !is_onward;
                self.attempts = if is_handed_back { self.attempts.saturating_sub(1) } else { 0 };
                self.queued_at = if is_handed_back { self.queued_at } else { now };
                (self.worker, self.agent) = (None, None);
            }
            Kind::Review | Kind::Completed | Kind::Cancelled => {
                self.hold = None;
                if to == Kind::Review && !matches!(from, Kind::Running | Kind::Review) {
                    (self.worker, self.agent) = (Some(call.caller.actor), None);
                }
            }
        }
        self.completed_at = (to == Kind::Completed).then(|| self.completed_at.unwrap_or(now));
        (self.failed, self.self_completed, self.releases) = (false, false, 0);
    }
}
