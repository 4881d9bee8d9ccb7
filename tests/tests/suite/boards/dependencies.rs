//! What one task's waiting for another means.

use super::workflows::simple;
use crate::queue::steps::*;

async fn pair(project: &Project) -> (String, String) {
    let first = project.add("First").await;
    let second = project.add(json!({ "title": "Second", "dependsOn": [first] })).await;
    (first, second)
}

#[tokio::test]
async fn a_dependency_in_another_project_gates_claiming_and_the_reply_says_which_way() {
    let (project, other) = (Project::new().await, Project::new().await);
    let (task, target) = (project.add("Waits").await, other.add("Awaited").await);
    let linked = project.ok("add_dependency", json!({ "taskId": task, "dependsOn": target })).await;
    assert_says(&linked["message"], &format!("{task} now waits for {target}"));
    assert_eq!(project.idle().await["blocked"], 1);

    other.finish(&target).await;
    assert_says(&project.claim().await["fromOthers"], &format!("The result of {target}"));
}

#[tokio::test]
async fn related_and_discovered_tasks_do_not_wait_even_in_a_circle() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 2, plain_task).await;
    for kind in ["relates_to", "discovered_from"] {
        for (task, target) in [(0, 1), (1, 0)] {
            project
                .ok(
                    "add_dependency",
                    json!({ "taskId": tasks[task], "dependsOn": tasks[target], "type": kind }),
                )
                .await;
        }
    }
    assert_eq!(project.ok("peek_next_task", json!({})).await["available"], 2);
}

#[tokio::test]
async fn an_unknown_target_is_refused_on_every_route() {
    let project = Project::new().await;
    let (task, ghost) = (project.add("Real").await, format!("{}/99", project.name));
    let calls = [
        ("add_dependency", json!({ "taskId": task, "dependsOn": ghost })),
        ("update_task", json!({ "taskId": task, "dependsOn": [ghost] })),
        ("create_tasks", json!({ "tasks": [{ "title": "Fine" }, { "title": "Not", "dependsOn": [ghost] }] })),
    ];
    for (tool, arguments) in calls {
        assert_says(&project.refused(tool, arguments, "TASK_NOT_FOUND").await, &ghost);
    }
    assert_eq!(project.listed(json!({ "status": "queued" })).await, [task]);
}

#[tokio::test]
async fn a_task_stuck_behind_a_failed_cancelled_or_deleted_one_shows_that() {
    let project = Project::new().await;
    for (tool, status) in
        [("update_task", "failed"), ("update_task", "cancelled"), ("delete_task", "deleted")]
    {
        let (first, second) = pair(&project).await;
        project
            .ok(
                tool,
                if tool == "delete_task" {
                    json!({ "taskId": first })
                } else {
                    json!({ "taskId": first, "status": status })
                },
            )
            .await;
        assert_has(
            &project.task(&second).await,
            json!({ "status": "blocked", "blockedBy": [{ "ref": first, "status": status }] }),
        );

        let unlinked = project.ok("remove_dependency", json!({ "taskId": second, "dependsOn": first })).await;
        assert_eq!(unlinked["task"]["status"], "queued");
    }
}

#[tokio::test]
async fn no_route_starts_or_completes_a_blocked_task() {
    let project = Project::new().await;
    let (first, blocked) = pair(&project).await;
    let routes = [
        ("execute_task", json!({})),
        ("transition_task", json!({ "transition": "start" })),
        ("update_task", json!({ "status": "in_progress" })),
        ("update_task", json!({ "status": "review" })),
        ("update_task", json!({ "status": "completed" })),
        ("update_task", json!({ "state": "in_progress" })),
        ("verify_task", json!({ "criteria": [{ "evidence": "Trust me" }] })),
    ];
    for (tool, arguments) in routes {
        let error = project
            .refused(tool, with(&arguments, json!({ "taskId": blocked })), "DEPENDENCY_CONFLICT")
            .await;
        assert_says(&error["message"], &first);
    }
    for target in ["doing", "shipped"] {
        project.err("set_workflow", json!({ "workflow": simple(), "mapping": { "backlog": target } })).await;
    }
    assert_eq!(project.status(&blocked).await, "blocked");
}

#[tokio::test]
async fn reopening_blocks_again_the_dependents_that_have_not_started() {
    let project = Project::new().await;
    let (first, unstarted) = pair(&project).await;
    let started = project.add(json!({ "title": "Started", "dependsOn": [first] })).await;
    project.finish(&first).await;
    project.take(&started).await;
    project.transition(&first, "reopen").await;
    assert_eq!([project.status(&unstarted).await, project.status(&started).await], ["blocked", "running"]);
    assert_eq!(project.task(&first).await["attempts"], 0);
}

#[tokio::test]
async fn an_unmet_dependency_releases_a_running_task_and_a_met_one_does_not() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 3, plain_task).await;
    let claim = project.take(&tasks[0]).await;
    project.finish(&tasks[1]).await;
    for (target, status) in [(&tasks[1], "running"), (&tasks[2], "blocked")] {
        assert_eq!(
            project.ok("add_dependency", json!({ "taskId": tasks[0], "dependsOn": target })).await["status"],
            status
        );
    }
    project.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await;
    assert_eq!(project.task(&tasks[0]).await["attempts"], 0);
}

#[tokio::test]
async fn a_task_in_review_that_gains_an_unmet_dependency_is_not_completed() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 2, plain_task).await;
    project.transition(&tasks[0], "start").await;
    project.transition(&tasks[0], "submit").await;
    project.ok("add_dependency", json!({ "taskId": tasks[0], "dependsOn": tasks[1] })).await;
    project
        .refused(
            "transition_task",
            json!({ "taskId": tasks[0], "transition": "approve" }),
            "DEPENDENCY_CONFLICT",
        )
        .await;
}
