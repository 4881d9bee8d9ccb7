use super::release::SAVE_CHECKPOINT;
use super::{LEASE, Report};
use crate::catalog::prelude::*;
use crate::tasks::{SUMMARY, TASK, Task, TaskView};

/// Keep a lease alive, and save a checkpoint for whoever is next.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtendTaskLease {
    #[serde(flatten)]
    report: Report,
    /// By default it is renewed for its full length
    #[schemars(range(min = 1, max = 1440))]
    extension_minutes: Option<u32>,
    /// Your progress so far
    checkpoint: Option<Json>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extended {
    task: TaskView,
    lease_expires_at: Option<Timestamp>,
}

/// With only a task named, it is that task's live lease, if the caller's actor holds it or is an admin.
const LIVE: &str = formatcp!(
    "(SELECT id FROM leases WHERE outcome IS NULL AND id = iif(:lease IS NOT NULL OR :agent IS NOT NULL, {LEASE},
        (SELECT id FROM leases WHERE task = {TASK} AND outcome IS NULL AND (actor = :actor OR :is_admin))))"
);

const EXTEND: [&str; 4] = [
    formatcp!(
        "UPDATE leases SET expires_at = iif(:extension IS NULL, max(expires_at, :now + duration), max(expires_at, :now) + :extension)
         WHERE id = {LIVE}"
    ),
    formatcp!(
        "INSERT INTO task_outcomes (task, checkpoint) SELECT task, :checkpoint FROM leases
         WHERE :checkpoint IS NOT NULL AND id = {LIVE} {SAVE_CHECKPOINT}"
    ),
    formatcp!(
        "INSERT INTO events (at, kind, actor, agent, project, task, state, status)
         SELECT :now, 'lease_extended', :actor, iif(l.actor = :actor, l.agent, NULL), t.project, t.id, t.state, t.status
         FROM leases l CROSS JOIN tasks t ON t.id = l.task WHERE l.id = {LIVE}"
    ),
    formatcp!("SELECT {SUMMARY}, l.expires_at AS leaseExpiresAt FROM leases l CROSS JOIN tasks t ON t.id = l.task WHERE l.id = {LIVE}"),
];

impl Operation for ExtendTaskLease {
    const SPEC: Spec =
        Spec::new("extend_task_lease", Effect::Advance, Role::Worker, (Method::POST, "/extensions"))
            .listed(&[Main, Worker, TaskDriver]);
    type Output = Extended;

    async fn run(&self, call: &Call) -> Result<Extended> {
        let params = (self.report.params(call)?)
            .bind(":is_admin", call.caller.role == Role::Admin)
            .bind(":extension", self.extension_minutes.map(|minutes| minutes * 60_000))
            .bind_json(":checkpoint", &self.checkpoint);
        let [.., extended] = call.write(EXTEND.map(|text| params.with_sql(text))).await?;
        if !extended.is_empty() {
            let mut task = TaskView::one(call, &extended)?;
            return Ok(Extended { lease_expires_at: task.lease_expires_at.take(), task });
        }
        if let Report { task_id: Some(key), lease_id: None, agent_name: None, project_id } = &self.report {
            let (task, _) = Task::load(call, key, project_id.as_deref()).await?;
            return Err(match task.holder {
                Some(holder) => {
                    Code::PermissionDenied.because(holder.in_the_way(&task.reference).to_string())
                }
                None => Code::LeaseLost
                    .because(format!("{} is {}, so it has no lease to extend.", task.reference, task.status)),
            });
        }
        let [outcome] = call.read([params]).await?;
        Err(self.report.found(call, &outcome).await?.lost())
    }
}
