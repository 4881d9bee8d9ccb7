//! Moving tasks between projects.

use super::workflows::simple;
use crate::queue::steps::*;

#[tokio::test]
async fn a_moved_task_keeps_its_history_links_and_old_ref() {
    let (from, to) = (Project::new().await, Project::with(json!({ "workflow": simple() })).await);
    to.add(json!({ "title": "Resident", "hold": true })).await;
    let (stays, old) =
        (from.add("Stays").await, from.add(json!({ "title": "Moves", "tags": ["travel"] })).await);
    from.ok("add_dependency", json!({ "taskId": stays, "dependsOn": old })).await;
    from.ok("add_comment", json!({ "taskId": old, "body": "Packed" })).await;
    from.ok("move_tasks", json!({ "toProjectId": to.name, "taskIds": [old] })).await;

    let (new, detail) =
        (format!("{}/2", to.name), from.ok("get_task", json!({ "taskId": old, "include": ["all"] })).await);
    assert_has(
        &detail,
        json!({ "task": { "ref": new, "state": "todo" }, "comments": [{ "body": "Packed" }] }),
    );
    assert_eq!(each(&detail["audit"], "kind"), ["task_moved", "comment_added", "task_created"]);
    assert_eq!(to.listed(json!({ "tags": ["travel"], "query": "moves" })).await, [new]);
    assert_ne!(from.add("Newcomer").await, old);

    to.complete(&to.claim().await).await;
    assert_eq!(from.status(&stays).await, "queued");
}

#[tokio::test]
async fn subtasks_move_with_their_parent_and_never_alone() {
    let (from, to) = (Project::new().await, Project::new().await);
    let parent = from.add("Parent").await;
    let child = from.add(json!({ "title": "Child", "parentId": parent })).await;
    assert_says(
        &from.err("move_tasks", json!({ "toProjectId": to.name, "taskIds": [child] })).await,
        "parent",
    );
    assert_eq!(
        from.ok("move_tasks", json!({ "toProjectId": to.name, "taskIds": [parent] })).await["moved"],
        2
    );
    to.complete(&to.claim().await).await;
    assert_eq!(to.status(&parent).await, "completed");
}

#[tokio::test]
async fn a_move_cannot_carry_running_work_past_the_targets_locks() {
    let (from, to) = (Project::new().await, Project::new().await);
    let locking = json!({ "title": "Edit", "locks": ["src"] });
    to.take(&to.add(locking.clone()).await).await;
    from.take(&from.add(locking).await).await;
    from.ok("move_tasks", json!({ "toProjectId": to.name })).await;
    assert_has(&to.idle().await, json!({ "running": 1, "lockedOut": 1 }));
}

#[tokio::test]
async fn a_moved_task_keeps_its_types_instructions() {
    let (from, to) = (Project::new().await, Project::new().await);
    from.ok("create_task_type", json!({ "name": "scan", "template": "Scan {{target}}" })).await;
    from.add(json!({ "typeId": "scan", "variables": { "target": "it" } })).await;
    from.ok("move_tasks", json!({ "toProjectId": to.name })).await;
    assert_eq!(to.claim().await["task"]["instructions"], "Scan it");
}
