use taskyard_core::settings::DATABASE_URL;
use taskyard_tests::*;

use super::support::*;

/// An open `subscriptions/listen`.
async fn listen(client: &Client) -> reqwest::Response {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "_meta": meta, "notifications": {} });
    let request = client
        .post(&json!({ "jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params }));
    let request =
        request.header("mcp-protocol-version", "2026-07-28").header("mcp-method", "subscriptions/listen");
    let mut stream = request.send().await.unwrap();
    assert!(String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()).contains("acknowledged"));
    stream
}

#[tokio::test]
async fn another_host_notices_a_revocation_within_five_seconds_in_its_streams_too() {
    let database = Sqld::start();
    let revoker = Server::start(&[(DATABASE_URL.name, &database.url())]);
    let (watcher, clock) = StoppedClock::server(&[(DATABASE_URL.name, &database.url())]).await;
    let made = revoker.admin().ok("create_actor", json!({ "name": "agent" })).await;
    let key = text(&made["apiKey"]);
    let stream = listen(&watcher.client(&key)).await;

    revoker.admin().ok("revoke_key", json!({ "keyId": made["keyId"] })).await;
    assert!(!works(&revoker, &key).await);
    clock.advance(5);
    assert!(!works(&watcher, &key).await);
    // The watcher's clock stands still, so only the revocation can end the stream.
    stream.text().await.unwrap();
}

#[tokio::test]
async fn the_host_under_test_notices_what_another_revoked() {
    let database = Sqld::start();
    let watcher = Server::start(&[(DATABASE_URL.name, &database.url())]);
    let revoker = InProcess::start(&[(DATABASE_URL.name, &database.url())]).await;
    let (name, agent) = actor(&revoker, json!({})).await;
    let stream = listen(&agent.through(&watcher)).await;

    revoker.admin().ok("update_actor", json!({ "name": name, "active": false })).await;
    stream.text().await.unwrap();
    assert!(!works(&watcher, &agent.key).await);
}
