//! A fleet outlives its server and its network.

use std::collections::HashMap;

use taskyard_tests::*;

use super::super::support::{Shell, task};
use super::{count, drain, finish, lines, start};

const WIDTH: usize = 8;
const TASKS: usize = 6 * WIDTH;

/// Each task depends on two of the layer before.
fn dependencies(number: usize) -> Vec<usize> {
    let Some(above) = number.checked_sub(WIDTH) else { return Vec::new() };
    vec![above, above / WIDTH * WIDTH + (above + 3) % WIDTH]
}

#[tokio::test]
async fn eight_jobs_drain_a_graph_through_two_restarts_and_each_task_ends_once() {
    let mut server = Server::start(&[]);
    let project = server.project().await;
    let keys = |number| dependencies(number).iter().map(|each| format!("k{each}")).collect::<Vec<_>>();
    let graph = |number| json!({ "key": format!("k{number}"), "title": "Step", "dependsOn": keys(number) });
    queue_tasks(&project, TASKS, graph).await;

    let shell = Shell::of(&project);
    let script = r#"n=$((${TASKYARD_TASK_REF##*/} - 1)); echo $n >> started
                    hold "layer-$((n / 8))"; echo $n >> ended; echo "made $n""#;
    ["layer-0", "layer-2", "layer-4", "layer-5"].iter().for_each(|gate| shell.touch(gate));
    let mut runner = start(&shell, "--drain -j 8", script);

    // Eight commands end while the server is dead.
    lines(&shell, "started", 2 * WIDTH).await;
    server.kill();
    shell.touch("layer-1");
    lines(&shell, "ended", 2 * WIDTH).await;
    runner.wait_for_line("Retrying until").unwrap();
    server.restart(&[]);
    // Eight more run right through a restart.
    lines(&shell, "started", 4 * WIDTH).await;
    server.restart(&[]);
    shell.touch("layer-3");
    let log = finish(runner, 0);

    let started = lines(&shell, "started", TASKS).await;
    let order: HashMap<usize, usize> = started.iter().map(|line| line.parse().unwrap()).zip(0..).collect();
    assert_eq!((started.len(), order.len()), (TASKS, TASKS));
    for number in 0..TASKS {
        assert!(dependencies(number).iter().all(|dependency| order[dependency] < order[&number]));
        let done = task(&project, number + 1).await;
        assert_eq!((&done["result"], &done["attempts"]), (&json!(format!("made {number}")), &json!(1)));
    }
    assert_eq!(count(&project, "task_completed").await, TASKS);
    assert!(log.contains("48 completed."), "{log}");
}

#[tokio::test]
async fn lost_answers_run_no_task_twice() {
    let project = Project::new().await;
    queue_tasks(&project, 4, plain_task).await;
    let proxy = Proxy::to(&project.server.url(""));
    let shell = Shell::of(&project.through(&proxy.endpoint));
    // The runner's first call is not retried, and its repeat then gets through.
    proxy.set_link(Link::LosesFirstReplies);
    assert_eq!(shell.run("work --drain -- true").code, 75);

    drain(&shell, "-j 2", "echo >> ran", 0);
    assert_eq!(shell.read("ran").len(), 4);
    assert_eq!((count(&project, "task_claimed").await, count(&project, "task_completed").await), (4, 4));
}

#[tokio::test]
async fn the_lease_is_renewed_while_the_command_runs() {
    let project = Project::with(json!({ "config": { "defaultLeaseDurationMinutes": 1 } })).await;
    queue_tasks(&project, 1, plain_task).await;
    let shell = Shell::of(&project);
    let runner = start(&shell, "--drain", "cat > brief; hold go");
    let brief: Value = lines(&shell, "brief", 1).await[0].parse().unwrap();
    let first = brief["leaseExpiresAt"].as_str();
    eventually(async || (task(&project, 1).await["leaseExpiresAt"].as_str() > first).then_some(())).await;
    shell.touch("go");
    finish(runner, 0);
}
