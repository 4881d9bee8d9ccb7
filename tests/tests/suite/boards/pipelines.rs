//! The queue's verbs on a board's columns.

use super::workflows::workflow;
use crate::queue::steps::*;

pub async fn pipeline() -> Project {
    let steps = [
        ("to_code", "code", "coding"),
        ("coding", "hand_over", "to_test"),
        ("to_test", "test", "testing"),
        ("testing", "pass", "done"),
        ("testing", "escalate", "to_audit"),
        ("testing", "bounce", "to_code"),
        ("to_audit", "sign", "done"),
    ];
    let kinds = json!({ "kinds": { "to_test": "queued", "testing": "running", "to_audit": "queued" } });
    Project::with(json!({ "workflow": with(&workflow(&steps, &["done"]), kinds) })).await
}

async fn claim_from(project: &Project, state: &str) -> Value {
    project.ok("get_next_task", json!({ "state": state })).await
}

#[tokio::test]
async fn each_stage_claims_from_its_own_column_and_gets_the_last_stages_result() {
    let project = pipeline().await;
    let task = project.add("Feature").await;
    let dependent = project.add(json!({ "title": "Announce", "dependsOn": [task] })).await;
    project.refused("get_next_task", json!({ "state": "to_test" }), "NO_TASKS_AVAILABLE").await;
    assert_has(
        &project.complete(&claim_from(&project, "to_code").await).await,
        json!({ "state": "to_test", "status": "queued" }),
    );
    assert_eq!(project.status(&dependent).await, "blocked");

    let testing = claim_from(&project, "to_test").await;
    assert_eq!(testing["task"]["state"], "testing");
    assert_says(&testing["fromOthers"], &format!("The result of {task}"));
    let undecided = json!({ "leaseId": testing["leaseId"] });
    assert_says(&project.refused("complete_task", undecided.clone(), "INVALID_TRANSITION").await, "escalate");
    project.ok("complete_task", with(&undecided, json!({ "transition": "pass" }))).await;
    assert_eq!(project.status(&dependent).await, "queued");
}

#[tokio::test]
async fn failure_release_and_questions_put_the_card_back_where_it_was_claimed() {
    let project = pipeline().await;
    project.finish(&project.add("Feature").await).await;
    assert_eq!(project.fail(&claim_from(&project, "to_test").await).await["state"], "to_test");
    assert_eq!(project.release(&claim_from(&project, "to_test").await).await["state"], "to_test");
    let question =
        json!({ "leaseId": claim_from(&project, "to_test").await["leaseId"], "question": "Which browser?" });
    assert_has(
        &project.ok("ask_question", question).await["task"],
        json!({ "state": "to_test", "status": "waiting" }),
    );
}

#[tokio::test]
async fn claiming_from_a_column_that_agents_do_not_take_from_lists_those_that_they_do() {
    let project = pipeline().await;
    assert_says(
        &project.refused("get_next_task", json!({ "state": "coding" }), "INVALID_PARAMS").await,
        "to_test",
    );
}

#[tokio::test]
async fn a_board_of_two_columns_is_still_a_queue() {
    let project =
        Project::with(json!({ "workflow": workflow(&[("open", "close", "closed")], &["closed"]) })).await;
    project.add("Simple").await;
    let claim = project.claim().await;
    assert_eq!(claim["task"]["status"], "running");
    project.idle().await;
    assert_has(&project.complete(&claim).await, json!({ "state": "closed", "status": "completed" }));
}

#[tokio::test]
async fn an_agents_move_into_a_running_column_is_a_claim() {
    let (server, project) = on_a_clock(json!({})).await;
    let (task, agent) = (project.add("Dragged").await, project.agent("member").await);
    let started = agent.ok("transition_task", json!({ "taskId": task, "transition": "start" })).await;
    assert!(started["leaseId"].is_string(), "{started}");
    project.idle().await;
    server.advance(minutes(31));
    assert_eq!(ref_of(&project.claim().await), task);
}

#[tokio::test]
async fn moving_a_card_away_ends_its_lease() {
    let project = Project::new().await;
    let (task, agent) = (project.add("Called off").await, project.agent("worker").await);
    let claim = agent.claim().await;
    project.transition(&task, "cancel").await;
    assert_says(
        &agent.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await,
        "cancelled",
    );
    assert_eq!(project.ok("list_active_agents", json!({})).await["agents"], json!([]));
}

#[tokio::test]
async fn work_that_is_sent_back_after_its_approval_is_reviewed_again() {
    let steps = [
        ("todo", "start", "doing"),
        ("doing", "submit", "review"),
        ("review", "approve", "to_ship"),
        ("to_ship", "start", "shipping"),
        ("shipping", "ship", "done"),
        ("shipping", "send_back", "todo"),
        ("doing", "complete", "done"),
    ];
    let kinds = json!({ "kinds": { "to_ship": "queued", "shipping": "running" } });
    let project = Project::with(json!({ "workflow": with(&workflow(&steps, &["done"]), kinds) })).await;
    let task = project.add(json!({ "title": "Twice", "review": "peer" })).await;
    let worker = project.agent("worker").await;
    worker.finish(&task).await;
    project.transition(&task, "approve").await;
    let lease = worker.claim().await["leaseId"].take();
    worker.ok("complete_task", json!({ "leaseId": lease, "transition": "send_back" })).await;
    assert_eq!(worker.finish(&task).await["status"], "review");

    project.transition(&task, "approve").await;
    assert_eq!(worker.finish(&task).await["status"], "completed");
}
