//! Changing all that match a filter.

use crate::queue::steps::*;

#[tokio::test]
async fn after_3000_of_20000_fail_on_a_bad_template_two_calls_put_it_right() {
    // A server of its own, so that the other tests do not queue behind these writes.
    let (_server, project) = on_a_clock(json!({})).await;
    project.ok("create_task_type", json!({ "name": "scan", "template": "Scna {{n}}" })).await;
    let tasks = queue_tasks(&project, 20_000, |n| json!({ "typeId": "scan", "variables": { "n": n } })).await;
    for chunk in tasks[..3000].chunks(50) {
        let failure = async |task| {
            let lease = project.take(task).await["leaseId"].take();
            project
                .ok("fail_task", json!({ "leaseId": lease, "error": "What is Scna?", "canRetry": false }))
                .await
        };
        futures::future::join_all(chunk.iter().map(|task| failure(task))).await;
    }
    let failed = project
        .ok("list_tasks", json!({ "status": "failed", "fields": ["variables", "error"], "limit": 1 }))
        .await;
    assert_has(
        &failed,
        json!({ "total": 3000, "tasks": [{ "variables": { "n": 0 }, "error": "What is Scna?" }] }),
    );

    project.ok("update_task_type", json!({ "typeId": "scan", "template": "Scan {{n}}" })).await;
    let retried = project.ok("bulk_update", json!({ "action": "retry", "status": "failed" })).await;
    assert_has(&retried, json!({ "changed": 3000, "nextCursor": null }));

    assert_has(&project.ok("get_project_stats", json!({})).await, json!({ "queued": 20_000, "failed": 0 }));
    assert_eq!(project.take(&tasks[0]).await["task"]["instructions"], "Scan 0");
    let counted = project.ok("list_tasks", json!({ "typeId": "scan", "limit": 1 })).await;
    assert_has(&counted, json!({ "total": 10_000, "totalCapped": true }));
}

#[tokio::test]
async fn each_action_reaches_only_the_matches_and_a_dry_run_reaches_none() {
    let actions = [
        (json!({ "action": "cancel" }), json!({ "status": "cancelled" })),
        (json!({ "action": "delete" }), json!({ "status": "deleted" })),
        (json!({ "action": "edit", "set": { "priority": "high" } }), json!({ "priority": "high" })),
    ];
    for (action, changed) in actions {
        let project = Project::new().await;
        let tasks = queue_tasks(&project, 4, |n| json!({ "title": "Work", "batchId": n / 2 })).await;
        let action = with(&action, json!({ "batchId": "1" }));
        assert_eq!(project.ok("bulk_update", with(&action, json!({ "dryRun": true }))).await["changed"], 2);
        assert!(project.listed(changed.clone()).await.is_empty());

        project.ok("bulk_update", action).await;
        assert_eq!(project.listed(changed).await, tasks[2..]);
    }
}

#[tokio::test]
async fn a_bulk_change_needs_a_filter_and_says_what_it_skipped() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 2, plain_task).await;
    project.refused("bulk_update", json!({ "action": "delete" }), "INVALID_PARAMS").await;
    project.finish(&tasks[0]).await;
    let outcome = project.ok("bulk_update", json!({ "action": "cancel", "status": "all" })).await;
    assert_has(&outcome, json!({ "matched": 2, "changed": 1, "skipped": 1 }));
    assert_says(&outcome["reasons"], &tasks[0]);
}
