//! Nothing that a command started outlives its lease.

use std::process::Command;

use taskyard_tests::*;

use super::super::support::{Shell, task};
use super::{count, drain, finish, lines, start};

/// Its child ignores SIGTERM.
const WITH_A_CHILD: &str = "(trap '' TERM; hold never) & echo $! >> children; echo working >&2; wait";

async fn assert_children_end(shell: &Shell) {
    for child in lines(shell, "children", 1).await {
        let state = || Command::new("ps").args(["-o", "stat=", "-p", &child]).output().unwrap().stdout;
        eventually(async || matches!(state().trim_ascii().first(), None | Some(b'Z')).then_some(())).await;
    }
}

#[tokio::test]
async fn a_signal_stops_the_commands_and_releases_their_tasks() {
    for (signal, flags, code) in [("INT", "-j 3 --drain", 130), ("TERM", "-j 2", 0)] {
        let project = Project::new().await;
        queue_tasks(&project, 2, plain_task).await;
        let shell = Shell::of(&project);
        let runner = start(&shell, flags, WITH_A_CHILD);
        lines(&shell, "children", 2).await;
        runner.signal(signal);
        finish(runner, code);

        assert_children_end(&shell).await;
        assert_eq!(project.ok("get_project_stats", json!({})).await["queued"], 2);
        assert_eq!(count(&project, "attempt_failed").await, 0);
    }
}

#[tokio::test]
async fn a_signal_during_a_claim_waits_for_the_answer_and_releases_its_task() {
    let project = Project::new().await;
    queue_tasks(&project, 1, plain_task).await;
    let proxy = Proxy::to(&project.server.url(""));
    proxy.set_link(Link::Slow(std::time::Duration::from_millis(300)));
    let shell = Shell::of(&project.through(&proxy.endpoint));
    let runner = start(&shell, "", "hold never");
    eventually(async || proxy.take_requests().concat().contains("get_next_task").then_some(())).await;
    runner.signal("TERM");
    finish(runner, 0);
    assert_eq!((count(&project, "task_claimed").await, count(&project, "task_released").await), (1, 1));
}

#[tokio::test]
async fn a_command_past_its_timeout_is_stopped_and_fails() {
    let project = Project::new().await;
    project.ok("create_task", json!({ "title": "Endless", "maxRetries": 0 })).await;
    let shell = Shell::of(&project);
    drain(&shell, "--timeout 2s", &format!("trap '' TERM; {WITH_A_CHILD}"), 1);
    assert_children_end(&shell).await;
    assert_eq!(task(&project, 1).await["error"], "The command was stopped at its time limit.\nworking");
}

#[tokio::test]
async fn cancelling_a_task_stops_its_command() {
    let project = Project::new().await;
    let refs = queue_tasks(&project, 1, plain_task).await;
    let shell = Shell::of(&project);
    let runner = start(&shell, "--drain", WITH_A_CHILD);
    lines(&shell, "children", 1).await;
    project.ok("transition_task", json!({ "taskId": refs[0], "transition": "cancel" })).await;

    assert!(finish(runner, 0).contains("1 lost"));
    assert_children_end(&shell).await;
    assert_eq!(task(&project, 1).await["status"], "cancelled");
}

#[tokio::test]
async fn what_a_command_leaves_behind_is_stopped_and_holds_nothing_up() {
    let project = Project::new().await;
    queue_tasks(&project, 1, plain_task).await;
    let shell = Shell::of(&project);
    drain(&shell, "", "hold never & echo $! >> children; echo done", 0);
    assert_children_end(&shell).await;
    assert_eq!(task(&project, 1).await["result"], "done");
}
