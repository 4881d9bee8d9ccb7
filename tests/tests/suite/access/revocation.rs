use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::{Method, RequestBuilder};
use taskyard_core::db::{Batch, DbError, Mode, Rows};
use taskyard_core::ports::Database;
use taskyard_core::settings::DATABASE_URL;
use taskyard_tests::*;
use tokio::sync::Barrier;
use tokio::task::JoinHandle;

use super::support::*;
use crate::mcp::wire::{Stream, answer, message, modern};
use crate::web::listeners::{Events, Socket};

fn waiting_claim() -> Value {
    json!({ "name": "get_next_task", "arguments": { "waitSeconds": 45 }, "_meta": { "progressToken": 1 } })
}

/// Opens every kind of stream, and gives what yields their last words once all have ended.
async fn open_streams(client: &Client) -> JoinHandle<Value> {
    let key = format!("Bearer {}", client.key);
    let mut socket = Socket::open(&client.server, "", &[("Authorization", &key)]).await.unwrap();
    let mut events = Events::open(client.request(Method::GET, "/api/events")).await;
    let listen = Stream::open(modern(client, "subscriptions/listen", json!({ "notifications": {} }))).await;
    let claim = Stream::open(modern(client, "tools/call", waiting_claim())).await;
    tokio::spawn(async move {
        let (listen, claim) = (listen.last_message().await, claim.last_message().await);
        let refusal: Value = text(&claim["result"]["content"][0]["text"]).parse().unwrap();
        json!({
            "events": events.next().await,
            "socket": socket.next().await["event"],
            "listen": listen["result"]["resultType"],
            "claim": refusal["error"]["code"],
        })
    })
}

async fn assert_ended(streams: JoinHandle<Value>) {
    eventually(async || streams.is_finished().then_some(())).await;
    assert_eq!(
        streams.await.unwrap(),
        json!({ "events": null, "socket": "stream:ended", "listen": "complete", "claim": "UNAUTHENTICATED" })
    );
}

#[tokio::test]
async fn another_host_notices_a_revocation_within_five_seconds_in_its_streams_too() {
    let database = Sqld::start();
    let revoker = Server::start(&[(DATABASE_URL.name, &database.url())]);
    let (watcher, clock) = StoppedClock::server(&[(DATABASE_URL.name, &database.url())]).await;
    revoker.project().await;
    let made = revoker.admin().ok("create_actor", json!({ "name": "agent" })).await;
    let key = text(&made["apiKey"]);
    let streams = open_streams(&watcher.client(&key)).await;

    revoker.admin().ok("revoke_key", json!({ "keyId": made["keyId"] })).await;
    assert!(!works(&revoker, &key).await);
    clock.advance(5);
    assert!(!works(&watcher, &key).await);
    // The watcher's clock stands still, so only the revocation can end the streams.
    assert_ended(streams).await;
}

#[tokio::test]
async fn the_host_under_test_notices_what_another_revoked() {
    let database = Sqld::start();
    let watcher = Server::start(&[(DATABASE_URL.name, &database.url())]);
    let revoker = InProcess::start(&[(DATABASE_URL.name, &database.url())]).await;
    revoker.project().await;
    let (name, agent) = actor(&revoker, json!({})).await;
    let streams = open_streams(&agent.through(&watcher)).await;

    revoker.admin().ok("update_actor", json!({ "name": name, "active": false })).await;
    assert_ended(streams).await;
    assert!(!works(&watcher, &agent.key).await);
}

/// Returns once the claim has reached the database.
async fn start_waiting(server: &InProcess, claim: RequestBuilder) -> JoinHandle<(u16, Value)> {
    server.database.take_batches();
    let wait = tokio::spawn(answer(claim));
    let is_claim = |batch: &Batch| batch.mode == Mode::Write;
    eventually(async || server.database.take_batches().iter().any(is_claim).then_some(())).await;
    wait
}

#[tokio::test]
async fn a_revocation_ends_a_wait_over_rest_and_the_rest_of_a_batch() {
    let (server, clock) = StoppedClock::server(&[]).await;
    let (project, (name, agent)) = (server.project().await, actor(&server, json!({})).await);
    let create = json!({ "name": "create_task", "arguments": { "title": "Too late" } });
    let batch = json!([message("tools/call", waiting_claim()), message("tools/call", create)]);
    let over_rest = start_waiting(&server, agent.request(Method::POST, "/api/claims?waitSeconds=45")).await;
    let in_batch = start_waiting(&server, agent.post(&batch)).await;

    project.ok("rotate_key", json!({ "name": name })).await;
    clock.advance(5);

    assert_eq!(over_rest.await.unwrap().0, 401);
    assert_eq!(in_batch.await.unwrap().1[1]["error"]["data"]["code"], "UNAUTHENTICATED");
    assert_eq!(project.ok("list_tasks", json!({})).await["total"], 0);
}

/// Once armed, it holds back one answer between two meetings with the test.
struct SlowAnswer {
    inner: Arc<dyn Database>,
    gate: Arc<(AtomicBool, Barrier)>,
}

#[async_trait::async_trait]
impl Database for SlowAnswer {
    async fn run(&self, batch: Batch) -> Result<Vec<Rows>, DbError> {
        let (answer, (armed, meeting)) = (self.inner.run(batch).await, &*self.gate);
        if armed.swap(false, Ordering::SeqCst) {
            meeting.wait().await;
            meeting.wait().await;
        }
        answer
    }
}

#[tokio::test]
async fn a_request_that_overlaps_a_revocation_does_not_bring_the_key_back() {
    let gate = Arc::new((AtomicBool::new(false), Barrier::new(2)));
    let server = InProcess::start_with_ports(&[], |ports| {
        ports.database = Arc::new(SlowAnswer { inner: ports.database.clone(), gate: gate.clone() });
    })
    .await;
    let ((name, agent), (armed, meeting)) = (actor(&server, json!({})).await, &*gate);

    armed.store(true, Ordering::SeqCst);
    tokio::join!(ping(&server, &agent.key), async {
        meeting.wait().await;
        server.admin().ok("rotate_key", json!({ "name": name })).await;
        meeting.wait().await;
    });

    assert!(!works(&server, &agent.key).await);
}
