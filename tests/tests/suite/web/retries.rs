//! The webhook pump, run by hand under a clock that the test moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use taskyard::ports::System;
use taskyard_core::Timestamp;
use taskyard_core::ports::Clock;
use taskyard_tests::*;

use super::receiver::{PRIVATE_ALLOWED, Receiver, delivery_after};
use crate::access::support::StoppedClock;

const BURST: usize = 40;
const HOUR: u64 = 3600;

async fn subscribed() -> (InProcess, Arc<StoppedClock>, Project, Receiver, Value) {
    let ((server, clock), receiver) = (StoppedClock::server(PRIVATE_ALLOWED).await, Receiver::start().await);
    let project = server.project().await;
    let webhook = receiver.subscribe(&project, json!({ "events": ["task_created"] })).await;
    (server, clock, project, receiver, webhook)
}

#[tokio::test]
async fn a_failing_delivery_is_retried_for_a_day_and_then_given_up() {
    let (server, clock, project, mut receiver, webhook) = subscribed().await;
    project.ok("create_task", json!({ "title": "a" })).await;

    for (attempt, status) in (1..).zip(["pending", "pending", "pending", "pending", "failed"]) {
        tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(500));
        let delivery = delivery_after(&project, &webhook, attempt).await;
        assert_eq!((&delivery["attempts"], &delivery["status"]), (&json!(attempt), &json!(status)));
        server.app.deliver_webhooks(BURST).await;
        assert!(receiver.is_quiet(), "it did not back off");
        clock.advance(6 * HOUR);
    }

    server.app.deliver_webhooks(BURST).await;
    assert!(receiver.is_quiet());
}

#[tokio::test]
async fn rival_hosts_send_each_event_once() {
    let (server, _, project, mut receiver, _) = subscribed().await;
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
    let (server, clock, project, mut receiver, webhook) = subscribed().await;
    let id = &webhook["webhook"]["id"];
    project.ok("create_task", json!({ "title": "a" })).await;
    tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(410));
    assert_eq!(project.ok("get_webhook", json!({ "id": id })).await["webhook"]["active"], false);

    project.ok("create_task", json!({ "title": "b" })).await;
    clock.advance(HOUR);
    server.app.deliver_webhooks(BURST).await;
    assert!(receiver.is_quiet());

    project.ok("update_webhook", json!({ "id": id, "active": true })).await;
    let answer_both = async { [receiver.answer(200).await, receiver.answer(200).await] };
    let ((), both) = tokio::join!(server.app.deliver_webhooks(BURST), answer_both);
    assert!(both.iter().any(|request| request.json()["data"]["title"] == "b"));
}

#[tokio::test]
async fn with_no_webhook_a_write_is_followed_by_no_further_round_trip() {
    let (server, _) = StoppedClock::server(&[]).await;
    let project = server.project().await;
    project.ok("create_task", json!({ "title": "a" })).await;
    server.database.take_batches();

    for _ in 0..20 {
        server.app.deliver_webhooks(BURST).await;
    }

    assert_eq!(server.database.take_batches().len(), 1);
}

#[tokio::test]
async fn ended_deliveries_go_after_a_week_though_their_webhook_is_idle_or_paused() {
    for active in [true, false] {
        let (server, clock, project, mut receiver, webhook) = subscribed().await;
        let id = &webhook["webhook"]["id"];
        project.ok("create_task", json!({ "title": "a" })).await;
        tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(200));
        project.ok("update_webhook", json!({ "id": id, "active": active })).await;

        for (hours, kept) in [(7 * 24, 1), (1, 0)] {
            clock.advance(hours * HOUR);
            server.app.deliver_webhooks(BURST).await;
            let listed = project.ok("list_deliveries", json!({ "id": id })).await;
            assert_eq!(listed["deliveries"].as_array().unwrap().len(), kept, "active: {active}");
        }
    }
}

/// Stands still, but for one tick after a chosen number of readings.
struct OneTick {
    millis: AtomicI64,
    readings_left: AtomicI64,
}

impl Clock for OneTick {
    fn now(&self) -> Timestamp {
        let ticks = self.readings_left.fetch_sub(1, Ordering::Relaxed) == 0;
        Timestamp::from_millis(self.millis.fetch_add(ticks.into(), Ordering::Relaxed))
    }

    fn sleep(&self, duration: Duration) -> futures::future::BoxFuture<'static, ()> {
        System.sleep(duration)
    }
}

#[tokio::test]
async fn a_delivery_has_its_body_wherever_the_clock_ticks_while_it_is_prepared() {
    let clock = Arc::new(OneTick { millis: System.now().millis().into(), readings_left: 0.into() });
    let server = InProcess::start_with_ports(PRIVATE_ALLOWED, |ports| ports.clock = clock.clone()).await;
    let (project, mut receiver) = (server.project().await, Receiver::start().await);
    receiver.subscribe(&project, json!({})).await;

    for readings in 0..30 {
        project.ok("create_task", json!({ "title": "Whole" })).await;
        clock.readings_left.store(readings, Ordering::Relaxed);
        let ((), received) = tokio::join!(server.app.deliver_webhooks(BURST), receiver.answer(200));
        assert!(received.body.contains("Whole"), "a tick after {readings} readings: {:?}", received.body);
    }
}
