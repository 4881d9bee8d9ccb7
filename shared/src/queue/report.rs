//! What all reports share: finding the caller's lease, ending it, and saying what came of that.

use super::LeaseId;
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::macros::word_enum;
use crate::tasks::{REF, Status, TASK, Task, TaskId, TaskKey, TaskView};

/// Names a lease: by `leaseId` alone, or by `taskId` and `agentName`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    pub lease_id: Option<LeaseId>,
    /// In place of leaseId
    #[schemars(extend("x-rare" = true))]
    pub task_id: Option<TaskKey>,
    /// With taskId: the name that claimed it
    #[schemars(extend("x-rare" = true))]
    pub agent_name: Option<String>,
    #[schemars(extend("x-rare" = true))]
    pub project_id: Option<String>,
}

word_enum! {
    /// How a lease ended.
    pub(crate) enum Ending {
        Completed = "completed",
        Failed = "failed",
        Expired = "expired",
        Released = "released",
        Asked = "asked",
        /// Its card was moved, by its holder or by someone else.
        Moved = "moved",
    }
}

/// The row id of the caller's lease that [`Report::params`] names, live or ended. A person's lease has no agent.
pub(crate) const LEASE: &str = formatcp!(
    "(SELECT z.id FROM leases z
      WHERE z.id = coalesce(:lease, (SELECT max(id) FROM leases WHERE task = {TASK} AND actor = :actor AND agent IS :agent))
        AND z.actor = :actor AND z.secret = coalesce(:secret, z.secret) AND z.id = coalesce(:own_lease, z.id)
        AND (:task_key IS NULL OR z.task = {TASK}) AND (:scope IS NULL OR z.project IN {SCOPE}))"
);

/// The task as the lease's last event left it, which is what makes a repeat return the first outcome.
const OUTCOME: &str = formatcp!(
    "SELECT t.uuid AS id, {REF} AS ref, coalesce(e.status, t.status) AS status, coalesce(e.state, t.state) AS state,
       iif(l.outcome = 'failed', e.data ->> 'attempts', NULL) AS attempts, iif(l.outcome = 'failed', t.max_retries, NULL) AS maxRetries,
       iif(l.outcome = 'completed', NULL, e.data ->> 'notBefore') AS notBefore,
       iif(l.outcome = 'released', nullif(e.data ->> 'hold', 'held'), NULL) AS holdReason,
       t.id AS row, t.status AS now, l.outcome AS ending, l.purpose = 'review' AS reviewing, changes() AS wrote
     FROM leases l CROSS JOIN tasks t ON t.id = l.task
     LEFT JOIN events e ON e.id = (SELECT id FROM events WHERE task = l.task AND lease = l.id AND l.outcome IS NOT NULL
                                   ORDER BY id DESC LIMIT 1)
     WHERE l.id = {LEASE}"
);

/// A lease, after the batch that tried to end it.
#[derive(Deserialize)]
pub(super) struct Found {
    pub row: TaskId,
    #[serde(rename = "ref")]
    pub reference: String,
    now: Status,
    pub ending: Option<Ending>,
    pub reviewing: bool,
    /// Whether the statement just before changed a row.
    pub wrote: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Reported {
    pub task: TaskView,
}

impl Report {
    pub fn params(&self, call: &Call) -> Result<Statement> {
        let params = call
            .sql(OUTCOME)
            .bind(":lease", self.lease_id.as_ref().map(|lease| lease.row).or(call.caller.lease))
            .bind(":secret", self.lease_id.as_ref().map(|lease| &lease.secret))
            .bind(":agent", &self.agent_name)
            .bind(":own_lease", call.caller.lease);
        match &self.task_id {
            Some(task) => Ok(task.bind(call, self.project_id.as_deref(), params)),
            None if self.lease_id.is_some() || call.caller.lease.is_some() => Ok(TaskKey::bind_none(params)),
            None => Err(Error::invalid("Give leaseId, or taskId and agentName.")),
        }
    }

    /// Ends the lease in any way but completion. `then` runs next, and can test `changes()` to tell a first report from a repeat.
    pub async fn end(
        &self,
        call: &Call,
        ending: Ending,
        details: impl FnOnce(Statement) -> Statement,
        then: Option<&'static str>,
    ) -> Result<Reported> {
        const END: &str = formatcp!(
            "UPDATE leases SET outcome = :ending, ended_at = :now, note = :note, final = :final, not_before = :not_before
             WHERE id = {LEASE} AND outcome IS NULL"
        );
        let defaults =
            self.params(call)?.bind(":ending", ending).bind(":final", false).bind(":not_before", None::<i64>);
        let params = details(defaults);
        let statements = [END].into_iter().chain(then).chain([OUTCOME]).map(|text| params.with_sql(text));
        let outcome = call.commit(statements.collect()).await?.pop().unwrap_or_default();
        let found = self.found(call, &outcome).await?;
        if found.ending != Some(ending) {
            return Err(found.lost());
        }
        Ok(Reported { task: TaskView::one(call, &outcome)? })
    }

    /// For a report that reads its task first: the task, and the live lease if the caller gave a `leaseId`.
    pub async fn subject(&self, call: &Call) -> Result<(TaskKey, Option<i64>)> {
        if let (Some(task), None) = (&self.task_id, &self.lease_id) {
            return Ok((task.clone(), None));
        }
        let [outcome] = call.read([self.params(call)?]).await?;
        match self.found(call, &outcome).await? {
            found if found.ending.is_some() => Err(found.lost()),
            found => Ok((TaskKey(found.reference), self.lease_id.as_ref().map(|lease| lease.row))),
        }
    }

    /// The name under which the caller acts on a task. It refuses one who names a lease that is no longer the task's.
    pub fn acting_agent(&self, call: &Call, task: &Task, lease: Option<i64>) -> Result<Option<String>> {
        let own = task.holder.as_ref().filter(|holder| holder.actor == call.caller.actor);
        let is_stale = match (lease, &self.agent_name) {
            (Some(lease), _) => own.is_none_or(|holder| holder.lease != lease),
            (None, Some(_)) => own.is_some_and(|holder| holder.agent != self.agent_name),
            (None, None) => false,
        };
        if is_stale {
            return Err(
                Code::LeaseLost.because(format!("{} is no longer yours. Stop work on it.", task.reference))
            );
        }
        Ok(self.agent_name.clone().or_else(|| own?.agent.clone()))
    }

    pub(super) async fn found(&self, call: &Call, outcome: &Rows) -> Result<Found> {
        if let Some(found) = outcome.first()? {
            return Ok(found);
        }
        let cause = match (&self.task_id, &self.lease_id, &self.agent_name) {
            (Some(task), lease, agent) => {
                task.read(call, self.project_id.as_deref(), []).await?;
                match (lease, agent) {
                    (Some(_), _) => "That leaseId is not one of yours on this task.".to_owned(),
                    (None, Some(agent)) => format!(
                        "Agent name mismatch: {agent:?} has not claimed this task under your credential."
                    ),
                    (None, None) => {
                        return Err(Error::invalid(
                            "Give leaseId, or agentName along with taskId. whoami lists your leases.",
                        ));
                    }
                }
            }
            _ => "That leaseId is not one of yours.".to_owned(),
        };
        Err(Code::LeaseLost.because(format!("{cause} whoami lists your leases.")))
    }
}

impl Found {
    pub fn lost(&self) -> Error {
        let how = match self.ending {
            Some(Ending::Expired) => "expired".to_owned(),
            Some(Ending::Moved) | None => "ended when the task was moved".to_owned(),
            Some(ending) => format!("was already reported as {ending}"),
        };
        let message = format!(
            "Your lease on {} {how}, and the task is now {}. Stop work on it.",
            self.reference, self.now
        );
        Code::LeaseLost
            .because(message)
            .with("task", &self.reference)
            .with("status", self.now)
            .with("ending", self.ending)
    }
}
