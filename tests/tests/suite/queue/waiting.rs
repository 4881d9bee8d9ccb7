//! `waitSeconds`.

use std::time::Duration;

use tokio::task::JoinHandle;

use super::steps::*;

/// Returns once the claim has reached the database.
async fn waiting_claim(server: &InProcess, project: &Project) -> JoinHandle<Result<Value, Value>> {
    server.database.take_batches();
    let agent = project.client();
    let claim = tokio::spawn(async move { agent.call("get_next_task", json!({ "waitSeconds": 45 })).await });
    let is_claim = |batch: &taskyard_core::db::Batch| batch.mode == taskyard_core::db::Mode::Write;
    eventually(async || server.database.take_batches().iter().any(is_claim).then_some(())).await;
    claim
}

#[tokio::test]
async fn a_wait_ends_when_a_dependency_is_completed() {
    let (server, project) = on_a_clock(json!({})).await;
    let first = project.add("First").await;
    let second = project.add(json!({ "title": "Second", "dependsOn": [first] })).await;
    let claim = project.claim().await;
    let waiter = waiting_claim(&server, &project).await;
    project.complete(&claim).await;
    assert_eq!(ref_of(&waiter.await.unwrap().unwrap()), second);
}

#[tokio::test]
async fn a_wait_ends_when_a_lease_lapses() {
    let (server, project) = on_a_clock(json!({ "defaultLeaseDurationMinutes": 1 })).await;
    let task = project.add("Dropped").await;
    project.claim().await;
    server.advance(Duration::from_secs(40));
    let waiter = waiting_claim(&server, &project).await;
    server.advance(Duration::from_secs(21));
    assert_eq!(ref_of(&waiter.await.unwrap().unwrap()), task);
}

#[tokio::test]
async fn a_wait_gives_up_well_before_clients_do() {
    let (server, project) = on_a_clock(json!({})).await;
    assert_says(
        &project.refused("get_next_task", json!({ "waitSeconds": 46 }), "INVALID_PARAMS").await,
        "45",
    );
    let waiter = waiting_claim(&server, &project).await;
    server.advance(Duration::from_secs(45));
    assert_eq!(waiter.await.unwrap().unwrap_err()["code"], "NO_TASKS_AVAILABLE");
}
