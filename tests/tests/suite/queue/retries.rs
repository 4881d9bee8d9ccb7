//! Attempts, and what spends them.

use std::time::Duration;

use super::steps::*;

#[tokio::test]
async fn a_task_gets_one_attempt_more_than_its_retries() {
    let project = Project::with(json!({ "config": { "defaultMaxRetries": 2 } })).await;
    let task = project.add("Flaky").await;
    for status in ["queued", "queued", "failed"] {
        assert_has(
            &project.fail(&project.claim().await).await,
            json!({ "status": status, "state": "backlog" }),
        );
    }
    project.idle().await;
    assert_has(&project.task(&task).await, json!({ "attempts": 3, "error": "It broke" }));

    project.ok("retry_task", json!({ "taskId": task })).await;
    assert_has(&project.task(&task).await, json!({ "status": "queued", "attempts": 0 }));
    assert_eq!(project.fail(&project.claim().await).await["status"], "queued");
}

#[tokio::test]
async fn releases_spend_no_attempt_but_ten_in_a_row_park_the_task_for_a_person() {
    let project = Project::with(json!({ "config": { "defaultMaxRetries": 0 } })).await;
    let task = project.add("Hot potato").await;
    for _ in 0..9 {
        assert_eq!(project.release(&project.claim().await).await["status"], "queued");
    }
    let url = project.server.url(&format!("/tasks/{task}"));
    assert_has(&project.release(&project.claim().await).await, json!({ "status": "waiting", "url": url }));
    assert_eq!(project.idle().await["waiting"], 1);

    project.ok("retry_task", json!({ "taskId": task })).await;
    assert_eq!(project.release(&project.claim().await).await["status"], "queued");
}

#[tokio::test]
async fn the_next_agent_is_told_of_earlier_errors_and_the_checkpoint() {
    let project = Project::new().await;
    project.add("Migrate").await;
    let first = project.claim().await;
    project
        .ok("extend_task_lease", json!({ "leaseId": first["leaseId"], "checkpoint": { "row": 4000 } }))
        .await;
    project.fail(&first).await;
    let second = project.claim().await;
    assert_has(
        &second["fromOthers"],
        json!({ "checkpoint": { "row": 4000 }, "errors": [{ "text": "It broke" }] }),
    );

    project.ok("release_task", json!({ "leaseId": second["leaseId"], "checkpoint": "Row 9000" })).await;
    assert_eq!(project.claim().await["fromOthers"]["checkpoint"], "Row 9000");
}

#[tokio::test]
async fn the_retry_delay_doubles_give_or_take_its_jitter() {
    let (server, project) = on_a_clock(json!({ "retryDelaySeconds": 1000 })).await;
    project.add("Flaky").await;
    for delay in [1000, 2000, 4000] {
        assert_eq!(project.fail(&project.claim().await).await["status"], "blocked");
        server.advance(Duration::from_secs(delay * 7 / 10));
        assert_eq!(project.idle().await["blocked"], 1);
        server.advance(Duration::from_secs(delay * 6 / 10));
        assert_eq!(project.ok("peek_next_task", json!({})).await["available"], 1);
    }
}

#[tokio::test]
async fn tasks_that_fail_together_do_not_come_back_together() {
    let project = Project::with(json!({ "config": { "retryDelaySeconds": 86_400 } })).await;
    let mut due = Vec::new();
    for _ in queue_tasks(&project, 8, plain_task).await {
        due.push(millis(&project.fail(&project.claim().await).await["notBefore"]));
    }
    due.sort_unstable();
    assert!(due[7] - due[0] > 10 * 60_000, "{due:?}");
}

#[tokio::test]
async fn running_work_cannot_be_retried() {
    let project = Project::new().await;
    let task = project.add("Busy").await;
    let claim = project.claim().await;
    project.refused("retry_task", json!({ "taskId": task }), "INVALID_TRANSITION").await;
    assert_eq!(project.complete(&claim).await["status"], "completed");
}
