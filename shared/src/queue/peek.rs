use super::claim::{LANES, REVIEWS, UNLOCKED, WANTS_REVIEW, Want};
use super::idle::{IDLE, Idle};
use super::recover;
use crate::catalog::prelude::*;
use crate::limits::COUNTED_ROWS;

/// Count the tasks that could be claimed now, without claiming one.
#[derive(Deserialize, JsonSchema)]
pub struct PeekNextTask {
    #[serde(flatten)]
    want: Want,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Available {
    available: u64,
}

const AVAILABLE: &str = formatcp!(
    "iif({WANTS_REVIEW}, (SELECT count(*) FROM (SELECT 1 FROM {REVIEWS} LIMIT {COUNTED_ROWS})),
         (SELECT coalesce(sum(n), 0) FROM (SELECT n.n FROM {LANES} AND {UNLOCKED} LIMIT {COUNTED_ROWS}))) AS available"
);

impl Operation for PeekNextTask {
    const SPEC: Spec = Spec::new(
        "peek_next_task",
        Effect::Read,
        Role::ReadOnly,
        (Method::GET, "/projects/{projectId}/queue"),
    )
    .listed(&[TaskDriver]);
    type Output = Available;

    async fn run(&self, call: &Call) -> Result<Available> {
        let project = call.project(self.want.project_id.as_deref()).await?.id;
        let look = self
            .want
            .bind(call, project, None)
            .with_sql(formatcp!("{IDLE}, {AVAILABLE} FROM {} w", Want::ROW));
        let [mut row] = call.read([look.clone()]).await?;
        if row.one::<Idle>()?.next_due.is_some_and(|due| due <= call.now()) {
            [_, row] = call.write([recover::project(call, project), look]).await?;
        }
        let (queue, found): (Idle, Available) = (row.one()?, row.one()?);
        queue.check_filters()?;
        if found.available > 0 && queue.has_room() { Ok(found) } else { Err(queue.error()) }
    }
}
