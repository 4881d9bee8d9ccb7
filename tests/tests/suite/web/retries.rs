//! The webhook pump, run by hand under a clock that the test moves.

use std::time::Duration;

use taskyard_tests::*;

use super::receiver::{PRIVATE_ALLOWED, Receiver, delivery_after};

const BURST: usize = 40;
const HOUR: Duration = Duration::from_secs(3600);

async fn subscribed() -> (InProcess, Project, Receiver, Value) {
    let (server, receiver) = (InProcess::start(PRIVATE_ALLOWED).await, Receiver::start().await);
    let project = server.project().await;
    let webhook = receiver.subscribe(&project, json!({ "events": ["task_created"] })).await;
    (server, project, receiver, webhook)
}

#[tokio::test]
async fn a_failing_delivery_is_retried_for_a_day_and_then_given_up() {
    let (server, project, mut receiver, webhook) = subscribed().await;
    project.ok("create_task", json!({ "title": "a" })).await;

    for (attempt, status) in (1..).zip(["pending", "pending", "pending", "pending", "failed"]) {
        tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(500));
        assert_eq!(delivery_after(&project, &webhook, attempt).await["status"], status);
        server.app.deliver_webhooks(BURST).await;
        assert!(receiver.is_quiet(), "it did not back off");
        server.advance(6 * HOUR);
    }

    server.app.deliver_webhooks(BURST).await;
    assert!(receiver.is_quiet());
}

#[tokio::test]
async fn rival_hosts_send_each_event_once() {
    let (server, project, mut receiver, _) = subscribed().await;
    project.ok("create_tasks", json!({ "tasks": vec![json!({ "title": "a" }); 20] })).await;

    let answer_all = async {
        for _ in 0..20 {
            receiver.answer(200).await;
        }
    };
    tokio::join!(server.app.deliver_webhooks(BURST), server.app.deliver_webhooks(BURST), answer_all);

    server.app.deliver_webhooks(BURST).await;
    assert!(receiver.is_quiet());
}

#[tokio::test]
async fn gone_pauses_a_webhook_and_its_events_wait() {
    let (server, project, mut receiver, webhook) = subscribed().await;
    let id = &webhook["webhook"]["id"];
    project.ok("create_task", json!({ "title": "a" })).await;
    tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(410));
    assert_eq!(project.ok("get_webhook", json!({ "id": id })).await["webhook"]["active"], false);

    project.ok("create_task", json!({ "title": "b" })).await;
    server.advance(HOUR);
    server.app.deliver_webhooks(BURST).await;
    assert!(receiver.is_quiet());

    project.ok("update_webhook", json!({ "id": id, "active": true })).await;
    let answer_both = async { [receiver.answer(200).await, receiver.answer(200).await] };
    let ((), both) = tokio::join!(server.app.deliver_webhooks(BURST), answer_both);
    assert!(both.iter().any(|request| request.json()["data"]["title"] == "b"));
}

#[tokio::test]
async fn with_no_webhook_a_write_is_followed_by_no_further_round_trip() {
    let server = InProcess::start(&[]).await;
    let project = server.project().await;
    project.ok("create_task", json!({ "title": "a" })).await;
    server.database.take_batches();

    for _ in 0..20 {
        server.app.deliver_webhooks(BURST).await;
    }

    assert_eq!(server.database.take_batches().len(), 1);
}
