//! The two replies that stream: subscriptions, and progress on a wait.

use std::time::Duration;

use super::wire::*;
use crate::queue::steps::*;

async fn listen(client: &Client, uris: &[&str]) -> Stream {
    let params = json!({ "notifications": { "resourceSubscriptions": uris } });
    let mut stream = Stream::open(modern(client, "subscriptions/listen", params.clone())).await;
    let acknowledged = json!({ "method": "notifications/subscriptions/acknowledged", "params": params });
    assert_has(&stream.message().await.unwrap(), acknowledged);
    stream
}

fn updated(uri: &str) -> Value {
    let params = json!({ "uri": uri, "_meta": { "io.modelcontextprotocol/subscriptionId": 7 } });
    json!({ "method": "notifications/resources/updated", "params": params })
}

#[tokio::test]
async fn a_subscriber_hears_of_the_resources_that_changed_and_no_others() {
    // Not the shared one, where other tests' writes would use up a Worker's subrequests and end the stream.
    let server = Server::start(&[]);
    let (project, elsewhere) = (server.project().await, server.project().await);
    let (quiet, busy) = (project.add("Quiet").await, project.add("Busy").await);
    let [first, second] = [1, 2].map(|number| format!("taskyard://boards/{}/tasks/{number}", project.name));
    let list = format!("taskflow://boards/{}/tasks", elsewhere.name);
    let mut stream = listen(&project, &[&first, &second, &list]).await;

    project.take(&busy).await;
    assert_has(&stream.message().await.unwrap(), updated(&second));
    elsewhere.add("New").await;
    assert_has(&stream.message().await.unwrap(), updated(&list));
    project.ok("add_comment", json!({ "taskId": quiet, "body": "Hello" })).await;
    assert_has(&stream.message().await.unwrap(), updated(&first));
}

#[tokio::test]
async fn a_subscriber_hears_nothing_of_a_project_outside_its_key() {
    let server = Server::start(&[]);
    let (open, secret) = (server.project().await, server.project().await);
    let limited = Actor::new(&open, json!({ "name": unique("limited"), "projects": [open.name] })).await;
    let [hidden, visible] =
        [&secret, &open].map(|project| format!("taskyard://boards/{}/tasks", project.name));
    let mut stream = listen(&limited, &[&hidden, &visible]).await;
    secret.add("Secret").await;
    open.add("Open").await;
    assert_has(&stream.message().await.unwrap(), updated(&visible));
}

#[tokio::test]
async fn a_quiet_subscription_is_kept_alive_and_then_ends_cleanly() {
    let server = InProcess::start(&[]).await;
    let mut stream = listen(&server.admin(), &["taskyard://boards"]).await;
    assert!(stream.frame().await.unwrap().starts_with(':'));
    server.advance(minutes(60));
    assert_has(&stream.message().await.unwrap(), json!({ "id": 7, "result": { "resultType": "complete" } }));
    assert_eq!(stream.frame().await, None);
}

#[tokio::test]
async fn a_wait_reports_progress_to_a_client_that_asks_and_then_its_result() {
    let (server, project) = on_a_clock(json!({})).await;
    let params = json!({
        "name": "get_next_task",
        "arguments": { "waitSeconds": 45 },
        "_meta": { "progressToken": "wait" },
    });
    let mut stream = Stream::open(modern(&project, "tools/call", params)).await;
    server.advance(Duration::from_secs(10));
    let progress = json!({ "method": "notifications/progress", "params": { "progressToken": "wait" } });
    assert_has(&stream.message().await.unwrap(), progress);

    let task = project.add("At last").await;
    let last = stream.last_message().await;
    assert_has(&last, json!({ "id": 7, "result": { "structuredContent": { "task": { "ref": task } } } }));
}
