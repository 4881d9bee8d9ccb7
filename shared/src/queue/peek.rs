use super::claim::Want;
use super::idle::{IDLE, Idle};
use super::recover;
use crate::catalog::prelude::*;

/// Count the tasks that could be claimed now, without claiming one.
#[derive(Deserialize, JsonSchema)]
pub struct PeekNextTask {
    #[serde(flatten)]
    want: Want,
}

#[derive(Serialize, JsonSchema)]
pub struct Available {
    available: u64,
}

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
        let look = self.want.bind(call, project, None).with_sql(formatcp!("{IDLE} FROM {} w", Want::ROW));
        let mut queue: Idle = call.read([look.clone()]).await?[0].one()?;
        if queue.next_due.is_some_and(|due| due <= call.now()) {
            let [expire, promote] = recover::project(call, project);
            queue = call.write([expire, promote, look]).await?[2].one()?;
        }
        queue.check_filters()?;
        match queue.available() {
            0 => Err(queue.error()),
            available => Ok(Available { available }),
        }
    }
}
