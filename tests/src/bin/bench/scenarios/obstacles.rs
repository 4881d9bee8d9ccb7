use std::time::Duration;

use taskyard_tests::{Value, json, queue_tasks};

use super::{native, typical_task};
use crate::load::claim_time;
use crate::{Scale, report};

const CLAIMS: usize = 500;

pub async fn run(scale: Scale) {
    let clear = claim_behind(0, |_| Value::Null).await;
    report::figure("with none ahead, p50", format!("{clear:.2?}"));
    let count = scale.of(100_000);
    let blocked = claim_behind(count, |running| json!({ "dependsOn": [running] })).await;
    report::at_most("behind blocked tasks", blocked.div_duration_f64(clear), 2.0, "x");
    let locked = claim_behind(count, |_| json!({ "locks": ["src/auth"] })).await;
    report::at_most("behind tasks that wait for one lock", locked.div_duration_f64(clear), 2.0, "x");
}

/// `obstacle` gives the fields that keep a task waiting on the one running task, which holds `src/auth`.
async fn claim_behind(count: usize, obstacle: fn(&Value) -> Value) -> Duration {
    let server = native();
    let project = server.project().await;
    project.ok("create_task", json!({ "title": "In the way", "locks": ["src/auth"] })).await;
    let running = project.ok("get_next_task", json!({})).await;
    let ahead = |number| {
        let mut task = obstacle(&running["task"]["ref"]);
        (task["title"], task["priority"]) = (json!(format!("Ahead {number}")), json!("critical"));
        task
    };
    queue_tasks(&project, count, ahead).await;
    queue_tasks(&project, CLAIMS, typical_task).await;
    claim_time(&project, CLAIMS).await
}
