//! Parents follow their subtasks.

use crate::queue::steps::*;

async fn family(project: &Project, fields: Value) -> (String, Vec<String>) {
    let parent = project.add(with(&fields, json!({ "title": "Parent" }))).await;
    let split = project.ok("split_tasks", json!({ "taskId": parent, "subtasks": ["One", "Two"] })).await;
    (parent, each(&split["subtasks"], "ref"))
}

#[tokio::test]
async fn subtasks_default_to_their_parents_settings() {
    let project = Project::new().await;
    let settings = json!({ "priority": "high", "tags": ["db"], "batchId": "spring", "review": "peer" });
    let (_, subtasks) = family(&project, settings.clone()).await;
    assert_has(&project.task(&subtasks[0]).await, settings);
}

#[tokio::test]
async fn a_plain_parent_completes_itself_and_reopens_with_a_subtask() {
    let project = Project::new().await;
    let (parent, subtasks) = family(&project, json!({})).await;
    let dependent = project.add(json!({ "title": "After", "dependsOn": [parent] })).await;
    let statuses = async || [project.status(&parent).await, project.status(&dependent).await];
    project.finish(&subtasks[0]).await;
    assert_eq!(statuses().await, ["blocked", "blocked"]);
    project.transition(&subtasks[1], "cancel").await;
    assert_eq!(statuses().await, ["completed", "queued"]);
    project.ok("retry_task", json!({ "taskId": subtasks[0] })).await;
    assert_eq!(statuses().await, ["blocked", "blocked"]);
}

#[tokio::test]
async fn a_parent_with_criteria_or_an_earlier_claim_is_queued_with_its_subtasks_results() {
    for was_claimed in [false, true] {
        let project = Project::new().await;
        let parent = project
            .add(json!({ "title": "Parent", "criteria": (!was_claimed).then_some("It all fits") }))
            .await;
        if was_claimed {
            project.claim().await;
        }
        let child = project.add(json!({ "title": "Child", "parentId": parent })).await;
        project.finish(&child).await;
        let results = json!({ "subtasks": [{ "result": format!("The result of {child}.") }] });
        assert_has(&project.claim().await, json!({ "task": { "ref": parent }, "fromOthers": results }));
    }
}

#[tokio::test]
async fn failed_or_all_cancelled_subtasks_leave_the_parent_waiting() {
    for endings in [["completed", "failed"], ["cancelled", "cancelled"]] {
        let project = Project::new().await;
        let (parent, subtasks) = family(&project, json!({})).await;
        for (subtask, status) in subtasks.iter().zip(endings) {
            project.ok("update_task", json!({ "taskId": subtask, "status": status })).await;
        }
        assert_eq!(project.status(&parent).await, "waiting");
        project.ok("retry_task", json!({ "taskId": subtasks[1] })).await;
        project.finish(&subtasks[1]).await;
        assert_eq!(project.status(&parent).await, "completed");
    }
}

#[tokio::test]
async fn a_subtask_waits_for_its_ancestors_dependencies_and_gets_their_results() {
    let project = Project::new().await;
    let first = project.add("First").await;
    let (_, subtasks) = family(&project, json!({ "dependsOn": [first] })).await;
    assert_has(
        &project.task(&subtasks[0]).await,
        json!({ "status": "blocked", "blockedBy": [{ "ref": first }] }),
    );
    project.finish(&first).await;
    assert_says(&project.take(&subtasks[0]).await["fromOthers"], &format!("The result of {first}"));
}

#[tokio::test]
async fn subtasks_are_deleted_and_restored_with_their_parent() {
    let project = Project::new().await;
    let (parent, subtasks) = family(&project, json!({})).await;
    project.ok("delete_task", json!({ "taskId": parent })).await;
    project.idle().await;
    project.err("restore_task", json!({ "taskId": subtasks[0] })).await;
    project.ok("restore_task", json!({ "taskId": parent })).await;
    assert_eq!(project.listed(json!({ "status": "queued" })).await, subtasks);
}
