//! Ending a lease.

use super::steps::*;

#[tokio::test]
async fn a_repeated_report_returns_the_first_outcome_and_changes_nothing() {
    let reports = [
        ("complete_task", json!({ "result": "Done" })),
        ("fail_task", json!({ "error": "It broke" })),
        ("release_task", json!({ "reason": "Out of time" })),
        ("ask_question", json!({ "question": "Which one?" })),
    ];
    for (tool, details) in reports {
        let project = Project::new().await;
        let task = project.add("Once").await;
        let report = with(&details, json!({ "leaseId": project.claim().await["leaseId"] }));
        let first = project.ok(tool, report.clone()).await;
        let everything = json!({ "taskId": task, "include": ["all"] });
        let before = project.ok("get_task", everything.clone()).await;

        assert_eq!(project.ok(tool, report).await, first);
        assert_eq!(project.ok("get_task", everything).await, before);
    }
}

#[tokio::test]
async fn a_repeated_failure_leaves_the_next_attempt_alone() {
    let project = Project::new().await;
    let task = project.add("Twice").await;
    let first = project.claim().await;
    let outcome = project.fail(&first).await;
    let second = project.claim().await;

    assert_ne!(second["leaseId"], first["leaseId"]);
    assert_eq!(project.fail(&first).await, outcome);
    assert_eq!(project.status(&task).await, "running");
}

#[tokio::test]
async fn a_second_result_does_not_replace_the_first() {
    let project = Project::new().await;
    let task = project.add("Once").await;
    let lease = project.claim().await["leaseId"].take();
    for result in ["First", "Second"] {
        project.ok("complete_task", json!({ "leaseId": lease, "result": result })).await;
    }
    project.refused("fail_task", json!({ "leaseId": lease, "error": "No" }), "LEASE_LOST").await;
    assert_has(&project.task(&task).await, json!({ "status": "completed", "result": "First" }));
}

#[tokio::test]
async fn another_actors_lease_is_never_usable_even_by_an_admin() {
    let project = Project::new().await;
    let task = project.add("Mine").await;
    let claim = project.agent("worker").await.claim().await;
    for naming in
        [json!({ "leaseId": claim["leaseId"] }), json!({ "taskId": task, "agentName": claim["agentName"] })]
    {
        project.refused("complete_task", naming.clone(), "LEASE_LOST").await;
        project.refused("release_task", naming.clone(), "LEASE_LOST").await;
        project.refused("fail_task", with(&naming, json!({ "error": "No" })), "LEASE_LOST").await;
        project.refused("ask_question", with(&naming, json!({ "question": "Why?" })), "LEASE_LOST").await;
    }
    assert_eq!(project.status(&task).await, "running");
}

#[tokio::test]
async fn only_the_holders_actor_or_an_admin_extends_a_lease() {
    let project = Project::new().await;
    let (holder, other) = (project.agent("worker").await, project.agent("member").await);
    let extension = json!({ "taskId": project.add("Long").await, "extensionMinutes": 5 });
    let claim = holder.claim().await;
    other.refused("extend_task_lease", extension.clone(), "PERMISSION_DENIED").await;
    holder
        .refused("extend_task_lease", with(&extension, json!({ "leaseId": "1-wrong" })), "LEASE_LOST")
        .await;

    holder.ok("extend_task_lease", extension.clone()).await;
    let extended = project.ok("extend_task_lease", extension).await;
    assert_eq!(millis(&extended["leaseExpiresAt"]) - millis(&claim["leaseExpiresAt"]), 10 * 60_000);
}

#[tokio::test]
async fn next_claims_with_the_same_filters_and_says_why_when_it_cannot() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 3, |n| json!({ "title": "Work", "batchId": n % 2 })).await;
    let first = project.ok("get_next_task", json!({ "batchId": "0" })).await;
    let report = json!({ "leaseId": first["leaseId"], "next": true });
    let second = project.ok("complete_task", report.clone()).await["next"].take();
    assert_has(&second, json!({ "task": { "ref": tasks[2] }, "agentName": first["agentName"] }));
    // A client that lost that reply gets the same task again.
    assert_eq!(project.ok("complete_task", report).await["next"]["leaseId"], second["leaseId"]);

    let last = project.ok("complete_task", json!({ "leaseId": second["leaseId"], "next": true })).await;
    assert_has(&last, json!({ "task": { "status": "completed" }, "next": null, "idle": { "queued": 1 } }));
}

#[tokio::test]
async fn the_holders_actor_can_also_finish_by_transition_update_or_verdict() {
    let project = Project::new().await;
    let (holder, other) = (project.agent("member").await, project.agent("member").await);
    let routes = [
        ("transition_task", json!({ "transition": "complete" })),
        ("update_task", json!({ "status": "completed" })),
        ("verify_task", json!({ "criteria": [{ "evidence": "The tests pass" }] })),
    ];
    for (tool, arguments) in routes {
        let arguments = with(&arguments, json!({ "taskId": project.add(tool).await }));
        holder.claim().await;
        assert_says(&other.err(tool, arguments.clone()).await, &holder.name);
        assert_eq!(holder.ok(tool, arguments).await["task"]["status"], "completed");
    }
    assert_eq!(project.ok("get_lease_stats", json!({})).await["activeLeases"], 0);
}

#[tokio::test]
async fn a_repeated_completion_with_another_result_is_kept_as_a_comment() {
    let project = Project::new().await;
    let task = project.add("Schema").await;
    let lease = project.claim().await["leaseId"].take();
    let complete =
        async |result| project.ok("complete_task", json!({ "leaseId": lease, "result": result })).await;
    let first = complete("v1").await;
    assert_eq!(complete("v1").await, first);
    for _ in 0..2 {
        assert_says(&complete("v1, corrected").await["note"], "kept as a comment");
    }

    let stored = project.ok("get_task", json!({ "taskId": task, "include": "comments" })).await;
    assert_eq!((&stored["task"]["result"], items(&stored["comments"]).len()), (&json!("v1"), 1));
    assert_says(&stored["comments"], "v1, corrected");
}
