use std::collections::BTreeSet;

use taskyard_tests::*;

use super::key_for;
use super::receiver::{PRIVATE_ALLOWED, Received, Receiver, delivery_after};
use crate::mcp::wire::{Stream, modern};
use crate::queue::steps::Steps;

async fn verify_officially(secret: &Value, received: &[Received]) {
    let describe = |request: &Received| {
        let headers = request.headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap()));
        json!({ "headers": headers.collect::<Value>(), "body": request.body })
    };
    let requests: Value = received.iter().map(describe).collect();
    let script = Script::new("tests/interop/standardwebhooks.js").arg(secret.as_str().unwrap());
    assert_eq!(script.arg(requests.to_string()).run().await.trim(), format!("verified {}", received.len()));
}

#[tokio::test]
async fn the_official_library_verifies_deliveries_of_a_tasks_life() {
    let (server, mut receiver) = (Server::start(PRIVATE_ALLOWED), Receiver::start().await);
    let project = server.project().await;
    let events = json!(["task_created", "task_completed", "task_failed"]);
    let webhook = receiver.subscribe(&project, json!({ "events": events })).await;

    let mut received = Vec::new();
    for (report, outcome) in
        [("complete_task", json!({ "result": "naïve ✓" })), ("fail_task", json!({ "error": "no" }))]
    {
        project.ok("create_task", json!({ "title": "Résumé <b>", "maxRetries": 0 })).await;
        received.push(receiver.answer(200).await);
        let mut arguments = outcome;
        arguments["leaseId"] = project.ok("get_next_task", json!({})).await["leaseId"].take();
        project.ok(report, arguments).await;
        received.push(receiver.answer(204).await);
    }

    let payloads: Vec<_> = received.iter().map(Received::json).collect();
    let told: Value =
        payloads.iter().map(|payload| json!([payload["event"], payload["data"]["status"]])).collect();
    let created = json!(["task_created", "queued"]);
    assert_eq!(told, json!([created, ["task_completed", "completed"], created, ["task_failed", "failed"]]));
    assert_eq!(payloads[1]["data"]["title"], "Résumé <b>");
    assert_eq!(payloads[1]["data"]["result"], "naïve ✓");
    assert!(payloads[1]["timestamp"].as_str().unwrap().ends_with('Z'));
    verify_officially(&webhook["secret"], &received).await;
}

#[tokio::test]
async fn a_claim_that_is_answered_over_a_stream_is_delivered_with_no_further_call() {
    let server = Server::start(&[PRIVATE_ALLOWED[0], ("TASKYARD_TEST_CRON", "off")]);
    let mut receiver = Receiver::start().await;
    let project = server.project().await;
    receiver.subscribe(&project, json!({ "events": ["task_claimed"] })).await;
    let task = project.add("Waited for").await;
    let claim = json!({ "name": "get_next_task", "arguments": { "waitSeconds": 45 }, "_meta": { "progressToken": 1 } });
    Stream::open(modern(&project, "tools/call", claim)).await.last_message().await;
    assert_eq!(receiver.answer(200).await.json()["data"]["ref"], task);
}

#[tokio::test]
async fn a_kill_between_commit_and_delivery_loses_nothing() {
    let (mut server, mut receiver) = (Server::start(PRIVATE_ALLOWED), Receiver::start().await);
    let project = server.project().await;
    let webhook =
        receiver.subscribe(&project, json!({ "events": ["task_created"], "secret": "any text" })).await;
    project.ok("create_task", json!({ "title": "in flight" })).await;
    let unanswered = receiver.hold().await;
    let later = ["b", "c", "d"].map(|title| json!({ "title": title }));
    project.ok("create_tasks", json!({ "tasks": later })).await;

    server.restart(&[]);

    eventually(async || {
        if Host::under_test() == Host::Worker {
            // This runs its cron, which would otherwise take up to a minute to come round.
            tokio::spawn(http().get(server.url("/cdn-cgi/local/scheduled")).send());
        }
        (!receiver.is_quiet()).then_some(())
    })
    .await;
    let mut received = Vec::new();
    for _ in 0..4 {
        received.push(receiver.answer(200).await);
    }
    let titles: BTreeSet<_> =
        received.iter().map(|request| request.json()["data"]["title"].to_string()).collect();
    assert_eq!(titles.len(), 4, "{titles:?}");
    assert!(received.iter().any(|request| request.id() == unanswered.id()));
    verify_officially(&webhook["secret"], &received).await;
}

#[tokio::test]
async fn a_receiver_that_never_answers_holds_up_no_other() {
    let server = Server::start(PRIVATE_ALLOWED);
    let (project, mut dead, mut alive) =
        (server.project().await, Receiver::start().await, Receiver::start().await);
    let stalled = dead.subscribe(&project, json!({ "events": ["task_created"] })).await;
    alive.subscribe(&project, json!({ "events": ["task_created"] })).await;

    let mut unanswered = None;
    for title in ["a", "b", "c"] {
        project.ok("create_task", json!({ "title": title })).await;
        assert_eq!(alive.answer(200).await.json()["data"]["title"], title);
        // Only once it is stuck on the first may the others follow, or one round could take all three.
        if unanswered.is_none() {
            unanswered = Some(dead.hold().await);
        }
    }

    assert_eq!(unanswered.as_ref().unwrap().json()["data"]["title"], "a");
    let deliveries = project.ok("list_deliveries", json!({ "id": stalled["webhook"]["id"] })).await;
    assert_eq!(deliveries["deliveries"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_redirect_is_a_failure_that_can_be_inspected_and_sent_again() {
    let (server, mut receiver) = (Server::start(PRIVATE_ALLOWED), Receiver::start().await);
    let (project, other) = (server.project().await, server.project().await);
    let webhook = receiver.subscribe(&project, json!({ "events": ["task_created"] })).await;
    other.ok("create_task", json!({ "title": "in another project" })).await;
    project.ok("create_task", json!({ "title": "as it was" })).await;

    let first = receiver.answer(307).await;
    let failed = delivery_after(&project, &webhook, 1).await;
    assert_eq!((&failed["status"], &failed["responseStatus"]), (&json!("pending"), &json!(307)));
    assert!(failed["error"].as_str().unwrap().contains("redirects are not followed"));

    project.ok("update_task", json!({ "taskId": first.json()["data"]["id"], "title": "changed" })).await;
    project.ok("resend_delivery", json!({ "id": failed["id"] })).await;
    let second = receiver.answer(200).await;
    assert_eq!((second.id(), &second.body), (first.id(), &first.body));
    assert_eq!(second.json()["data"]["title"], "as it was");
    assert_eq!(delivery_after(&project, &webhook, 2).await["status"], "delivered");
}

#[tokio::test]
async fn private_addresses_are_refused_when_saved_and_again_when_connecting() {
    let (mut server, receiver) = (Server::start(PRIVATE_ALLOWED), Receiver::start().await);
    let project = server.project().await;
    let webhook = receiver.subscribe(&project, json!({})).await;
    server.restart(&[("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "")]);
    let project = server.admin().in_project(&project.name);

    let refused = project.err("create_webhook", json!({ "url": receiver.url })).await;
    assert!(refused["message"].as_str().unwrap().contains("TASKYARD_ALLOW_PRIVATE_WEBHOOKS"));
    project.ok("create_task", json!({ "title": "a" })).await;
    assert!(delivery_after(&project, &webhook, 1).await["error"].as_str().unwrap().contains("private"));
    assert!(receiver.is_quiet());
}

#[tokio::test]
async fn only_an_unlimited_admin_manages_webhooks_and_a_secret_shows_once() {
    let (server, receiver) = (Server::start(PRIVATE_ALLOWED), Receiver::start().await);
    let (project, admin) = (server.project().await, server.admin());
    for (role, limited) in [("member", false), ("admin", true)] {
        let client = project.with_key(&key_for(&project, role, limited).await);
        assert_eq!(client.err("list_webhooks", json!({})).await["code"], "PERMISSION_DENIED");
    }

    let arguments = json!({ "events": ["task_failed"], "requestId": "once" });
    let made = receiver.subscribe(&admin, arguments.clone()).await;
    assert_eq!(receiver.subscribe(&admin, arguments).await, json!({ "webhook": made["webhook"] }));
    let id = &made["webhook"]["id"];
    let updated = admin.ok("update_webhook", json!({ "id": id, "active": false, "clear": ["events"] })).await;
    assert_eq!((&updated["webhook"]["active"], &updated["webhook"]["events"]), (&json!(false), &json!([])));
    let (listed, audit) =
        (admin.ok("list_webhooks", json!({})).await, admin.ok("list_events", json!({})).await);
    assert_eq!(listed["webhooks"], json!([updated["webhook"]]));
    assert!(!format!("{listed}{audit}").contains(made["secret"].as_str().unwrap()));

    admin.ok("delete_webhook", json!({ "id": id })).await;
    assert_eq!(admin.err("get_webhook", json!({ "id": id })).await["code"], "NOT_FOUND");
}
