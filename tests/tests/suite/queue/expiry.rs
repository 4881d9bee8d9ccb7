//! What the passing of time does to a lease. The default one lasts 30 minutes.

use super::steps::*;

async fn claimed(config: Value, task: Value) -> (InProcess, Project, String, Value) {
    let (server, project) = on_a_clock(config).await;
    let task = project.add(with(&task, json!({ "title": "Slow work" }))).await;
    let claim = project.claim().await;
    (server, project, task, claim)
}

#[tokio::test]
async fn a_lapsed_lease_is_taken_over_and_its_stale_holder_refused() {
    let (server, project, task, stale) = claimed(json!({}), json!({})).await;
    server.advance(minutes(29));
    project.idle().await;
    server.advance(minutes(2));
    let fresh = project.claim().await;
    assert_has(&fresh["task"], json!({ "ref": task, "attempts": 2 }));

    for naming in
        [json!({ "leaseId": stale["leaseId"] }), json!({ "taskId": task, "agentName": stale["agentName"] })]
    {
        let reports = [
            ("complete_task", json!({ "result": "Late work" })),
            ("fail_task", json!({ "error": "Late error" })),
            ("release_task", json!({})),
            ("ask_question", json!({ "question": "Late?" })),
            ("extend_task_lease", json!({ "checkpoint": "Late" })),
            ("verify_task", json!({ "criteria": [{ "evidence": "Late" }] })),
        ];
        for (tool, details) in reports {
            project.refused(tool, with(&naming, details), "LEASE_LOST").await;
        }
    }
    let detail = project.ok("get_task", json!({ "taskId": task, "include": ["comments"] })).await;
    assert_has(
        &detail["task"],
        json!({ "status": "running", "agentName": fresh["agentName"], "result": null }),
    );
    assert_eq!(items(&detail["comments"]).len(), 1);
    assert_says(&detail["comments"], "Late work");
    assert_eq!(project.complete(&fresh).await["status"], "completed");
}

#[tokio::test]
async fn a_late_completion_counts_if_nothing_but_expiry_has_happened() {
    for (retries, swept) in [(3, false), (3, true), (0, true)] {
        let (server, project, task, claim) =
            claimed(json!({ "defaultMaxRetries": retries }), json!({})).await;
        let dependent = project.add(json!({ "title": "Next", "dependsOn": [task] })).await;
        server.advance(minutes(31));
        if swept {
            assert_eq!(project.ok("cleanup_expired_leases", json!({})).await["reclaimedTasks"], 1);
        }
        assert_eq!(project.complete(&claim).await["status"], "completed");
        assert_eq!(ref_of(&project.claim().await), dependent);
    }
}

#[tokio::test]
async fn a_late_completion_is_refused_once_the_task_was_changed() {
    let (server, project, task, claim) = claimed(json!({}), json!({})).await;
    server.advance(minutes(31));
    project.ok("cleanup_expired_leases", json!({})).await;
    project.ok("update_task", json!({ "taskId": task, "instructions": "Do something else" })).await;
    project.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await;
    assert_eq!(project.status(&task).await, "queued");
}

#[tokio::test]
async fn a_late_completion_is_refused_once_another_task_has_taken_its_locks() {
    let (server, project, _, claim) = claimed(json!({}), json!({ "locks": ["src"] })).await;
    let rival = project.add(json!({ "title": "Rival", "locks": ["src/lib.rs"], "priority": "high" })).await;
    server.advance(minutes(31));
    let taken = project.claim().await;
    assert_eq!(ref_of(&taken), rival);
    project.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await;

    // The two pieces of work overlapped, and that stays true when the rival is done.
    project.complete(&taken).await;
    project.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await;
}

#[tokio::test]
async fn expiries_exhaust_a_tasks_retries() {
    let (server, project, task, _) = claimed(json!({ "defaultMaxRetries": 1 }), json!({})).await;
    server.advance(minutes(31));
    assert_says(&project.claim().await["fromOthers"]["errors"], "expired");
    server.advance(minutes(31));
    project.idle().await;
    assert_has(&project.task(&task).await, json!({ "status": "failed", "state": "backlog", "attempts": 2 }));
}

#[tokio::test]
async fn any_write_by_the_holder_renews_its_lease_and_anothers_does_not() {
    let (server, project, task, claim) = claimed(json!({}), json!({})).await;
    let writes = [
        ("add_comment", json!({ "taskId": task, "body": "Still here" })),
        ("update_task", json!({ "taskId": task, "tags": ["slow"] })),
        ("add_attachment", json!({ "taskId": task, "type": "git_branch", "reference": "work" })),
        ("extend_task_lease", json!({ "leaseId": claim["leaseId"] })),
        ("get_next_task", json!({ "agentName": claim["agentName"] })),
    ];
    server.advance(minutes(20));
    for (tool, arguments) in writes {
        project.ok(tool, arguments).await;
        server.advance(minutes(20));
        project.idle().await;
    }
    let other = project.agent("worker").await;
    other.ok("add_comment", json!({ "taskId": task, "body": "Anyone there?" })).await;
    server.advance(minutes(20));
    assert_eq!(ref_of(&other.claim().await), task);
}

#[tokio::test]
async fn the_reaper_recovers_a_lapsed_lease_with_no_claim() {
    let (server, project, task, _) = claimed(json!({}), json!({})).await;
    server.advance(minutes(31));
    assert_has(
        &project.ok("get_lease_stats", json!({})).await,
        json!({ "activeLeases": 0, "expiredLeases": 1 }),
    );
    assert_eq!(project.ok("list_active_agents", json!({})).await["agents"], json!([]));

    server.app.maintain().await.unwrap();
    assert_has(&project.task(&task).await, json!({ "status": "queued", "state": "backlog", "attempts": 1 }));
    assert_eq!(
        project.ok("list_events", json!({ "taskId": task })).await["events"][0]["kind"],
        "lease_expired"
    );
}

#[tokio::test]
async fn a_lapsed_task_can_be_taken_by_id() {
    let (server, project, task, _) = claimed(json!({}), json!({})).await;
    let other = project.agent("worker").await;
    other.refused("execute_task", json!({ "taskId": task }), "CONFLICT").await;
    server.advance(minutes(31));
    assert_eq!(other.finish(&task).await["status"], "completed");
}

#[tokio::test]
async fn a_task_that_a_person_started_is_theirs_and_never_expires() {
    let (server, project) = on_a_clock(json!({})).await;
    let person = Actor::new(&project, json!({ "name": "ana", "type": "human" })).await;
    let task = project.add("By hand").await;
    person.transition(&task, "start").await;
    server.advance(minutes(60 * 24 * 30));
    project.idle().await;
    assert_has(
        &project.task(&task).await,
        json!({ "status": "running", "assignee": "ana", "leaseExpiresAt": null }),
    );
}
