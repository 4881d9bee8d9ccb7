//! Which tasks a runner takes, and when it is done.

use taskyard_tests::*;

use super::super::support::{Shell, task};
use super::{count, drain, finish, lines, start};

#[tokio::test]
async fn it_takes_only_what_passes_every_filter() {
    let project = Project::new().await;
    project.ok("create_task_type", json!({ "name": "lint", "template": "Lint" })).await;
    let tasks = json!([
        { "typeId": "lint", "batchId": "b", "tags": ["x"] },
        { "typeId": "lint", "batchId": "other", "tags": ["x", "y"] },
        { "title": "Untyped", "batchId": "b", "tags": ["x", "y"] },
        { "typeId": "lint", "batchId": "b", "tags": ["x", "y"] },
    ]);
    project.ok("create_tasks", json!({ "tasks": tasks })).await;
    let shell = Shell::of(&project.server.admin());
    let flags = format!("--project {} --type lint --batch b --tags x,y --state backlog", project.name);
    drain(&shell, &flags, "echo $TASKYARD_TASK_REF >> ran", 0);
    assert_eq!(shell.read("ran"), format!("{}/4\n", project.name));
}

#[tokio::test]
async fn without_drain_it_waits_for_new_tasks() {
    let project = Project::new().await;
    let shell = Shell::of(&project);
    let runner = start(&shell, "", "echo >> ran");
    for done in 1..=2 {
        queue_tasks(&project, 1, plain_task).await;
        eventually(async || (count(&project, "task_completed").await == done).then_some(())).await;
    }
    runner.signal("TERM");
    finish(runner, 0);
}

#[tokio::test]
async fn drain_waits_for_other_agents_but_not_for_people() {
    let project = Project::new().await;
    let tasks = json!([
        { "key": "theirs", "title": "Theirs" }, { "title": "After", "dependsOn": ["theirs"] },
        { "title": "By hand" }, { "title": "Held", "hold": true }, { "title": "Now" },
    ]);
    project.ok("create_tasks", json!({ "tasks": tasks })).await;
    let theirs = project.ok("get_next_task", json!({})).await;
    project
        .ok("transition_task", json!({ "taskId": format!("{}/3", project.name), "transition": "start" }))
        .await;
    assert!(task(&project, 3).await.get("leaseExpiresAt").is_none());

    let proxy = Proxy::to(&project.server.url(""));
    let runner = start(&Shell::of(&project.through(&proxy.endpoint)), "--drain", "true");
    let is_waiting = |request: &String| request.contains(r#""waitSeconds":2"#);
    eventually(async || proxy.take_requests().iter().any(is_waiting).then_some(())).await;
    project.ok("complete_task", json!({ "leaseId": theirs["leaseId"] })).await;

    let log = finish(runner, 0);
    assert!(log.contains("2 completed. No task is ready: 1 waiting for a person."), "{log}");
}

#[tokio::test]
async fn after_a_run_of_failures_one_task_probes_until_one_succeeds() {
    let project = Project::new().await;
    queue_tasks(&project, 40, |number| json!({ "title": format!("Task {number}"), "maxRetries": 0 })).await;
    let shell = Shell::of(&project);
    let mut runner = start(&shell, "--drain -j 3", "[ -e mended ] || exit 1; echo >> running; hold go");
    runner.wait_for_line("Trying one more in 2s").unwrap();
    shell.touch("mended");
    lines(&shell, "running", 1).await;
    assert_eq!(project.ok("get_project_stats", json!({})).await["running"], 1);
    shell.touch("go");

    finish(runner, 1);
    let failed = count(&project, "task_failed").await;
    assert!((4..10).contains(&failed), "{failed}");
    assert_eq!(count(&project, "task_completed").await, 40 - failed);
}

#[tokio::test]
async fn a_mistake_in_the_command_line_costs_no_attempt() {
    let project = Project::new().await;
    queue_tasks(&project, 5, plain_task).await;
    let shell = Shell::of(&project);
    let cases = [
        ("work -j 2 -- ./no-such-program", 1, "Cannot run ./no-such-program"),
        ("work --project no-such-project -- true", 3, "no-such-project"),
        ("work --type no-such-type -- true", 3, "no-such-type"),
        ("work --timeout soon -- true", 2, "90s"),
    ];
    for (words, code, cause) in cases {
        let ran = shell.run(words);
        assert!(ran.code == code && ran.stderr.contains(cause), "{words}: {ran:?}");
    }
    assert_eq!(project.ok("get_project_stats", json!({})).await["queued"], 5);
    assert_eq!(count(&project, "attempt_failed").await, 0);
}
