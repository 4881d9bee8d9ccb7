use std::time::Duration;

use futures::future::join_all;
use taskyard_tests::{Script, json, scratch_dir, tool};

use super::{native, top_up};
use crate::load::{agents, lease_in, median, timed};
use crate::wire::Wire;
use crate::{Scale, report};

const TASKS: usize = 1000;

pub async fn run(scale: Scale) {
    let server = native();
    let project = server.project().await;
    let time = median(5, async || {
        top_up(&project, TASKS).await;
        timed(join_all(agents(&project, 16).await.into_iter().map(drain))).await
    });
    let ours = TASKS as f64 / time.await.as_secs_f64();
    assert_eq!(project.ok("list_tasks", json!({ "status": "completed" })).await["total"], 5 * TASKS);
    report::figure("Taskyard, 16 agents", format!("{ours:.0} tasks/s"));

    // Task Master serves one agent over stdio, and does not sync to disk.
    for statuses in [&["in-progress", "done"][..], &["done"]] {
        let theirs = task_master(scale.time(), statuses).await;
        report::figure(format!("Task Master, marking each {}", statuses.join(" then ")), format!("{theirs:.1} tasks/s"));
        report::at_least("  against that", ours / theirs, 100.0, "x");
    }
}

async fn drain(mut wire: Wire) {
    let mut lease = wire.try_call("get_next_task", "{}").await.ok().and_then(lease_in);
    while let Some(held) = lease {
        let report = format!(r#"{{"leaseId":"{held}","result":"Done; the tests pass.","next":true}}"#);
        lease = lease_in(wire.call("complete_task", &report).await).filter(|next| *next != held);
    }
}

async fn task_master(time: Duration, statuses: &[&str]) -> f64 {
    let directory = scratch_dir();
    let mut command = tool("node task_master", "node");
    command.arg("tests/bench/task-master.js").arg(directory.path());
    command.args([TASKS.to_string(), time.as_millis().to_string()]).args(statuses);
    let output = Script::from(command).run().await;
    output.lines().last().unwrap().parse().unwrap()
}
