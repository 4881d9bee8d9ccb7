use reqwest::Method;
use taskyard_core::catalog::entries;
use taskyard_tests::*;

use super::support::*;
use crate::mcp::wire::modern;

/// An admin agent, its lease on the first of two tasks, and that lease's token.
async fn holder(project: &Project) -> (Client, Value, Client) {
    project.ok("create_tasks", json!({ "tasks": [{ "title": "mine" }, { "title": "next" }] })).await;
    let agent = actor(&project.server, json!({ "role": "admin" })).await.1.in_project(&project.name);
    let lease = agent.ok("get_next_task", json!({})).await;
    let made = agent.ok("create_lease_token", json!({ "leaseId": lease["leaseId"] })).await;
    let token = agent.with_key(&text(&made["token"]));
    (agent, lease, token)
}

#[tokio::test]
async fn a_lease_token_reaches_its_own_task_and_nothing_else() {
    let project = Project::new().await;
    let (agent, lease, token) = holder(&project).await;
    let allowed =
        "whoami get_task complete_task fail_task release_task ask_question extend_task_lease add_comment";
    for entry in entries().filter(|entry| !allowed.split(' ').any(|name| name == entry.spec.name)) {
        assert_eq!(
            token.err(entry.spec.name, json!({})).await["code"],
            "PERMISSION_DENIED",
            "{}",
            entry.spec.name
        );
    }
    assert_eq!(whoami(&project.server, &token.key).await["role"], "worker");
    token.ok("add_comment", json!({ "taskId": lease["task"]["ref"], "body": "halfway" })).await;

    let other = agent.ok("get_next_task", json!({})).await;
    let (task, lease) = (&other["task"]["ref"], &other["leaseId"]);
    for (operation, arguments) in [
        ("get_task", json!({ "taskId": task })),
        ("add_comment", json!({ "taskId": task, "body": "hello" })),
        ("complete_task", json!({ "leaseId": lease })),
        ("complete_task", json!({ "taskId": task, "agentName": other["agentName"] })),
        ("fail_task", json!({ "leaseId": lease, "error": "no" })),
        ("release_task", json!({ "leaseId": lease })),
        ("ask_question", json!({ "leaseId": lease, "question": "why?" })),
        ("extend_task_lease", json!({ "taskId": task, "leaseId": lease })),
    ] {
        assert_ne!(token.err(operation, arguments).await["code"], "INVALID_PARAMS", "{operation}");
    }
}

#[tokio::test]
async fn a_lease_token_opens_no_stream_of_its_projects_events() {
    let (_, _, token) = holder(&Project::new().await).await;
    let listen = modern(&token, "subscriptions/listen", json!({ "notifications": {} }));
    let streams = ["/api/events?after=0", "/ws", "/changes"].map(|path| token.request(Method::GET, path));
    for request in streams.into_iter().chain([listen]) {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 403, "{}", response.url());
    }
}

#[tokio::test]
async fn a_lease_token_claims_nothing_more_and_ends_with_its_lease() {
    let project = Project::new().await;
    let (agent, lease, token) = holder(&project).await;
    token.ok("complete_task", json!({ "leaseId": lease["leaseId"], "next": true })).await;
    assert_eq!(
        project.ok("get_task", json!({ "taskId": format!("{}/2", project.name) })).await["task"]["status"],
        "queued"
    );

    eventually(async || (!works(&project.server, &token.key).await).then_some(())).await;
    assert_eq!(
        agent.err("create_lease_token", json!({ "leaseId": lease["leaseId"] })).await["code"],
        "LEASE_LOST"
    );
}

#[tokio::test]
async fn only_the_holder_makes_one_and_it_ends_with_the_holders_key() {
    let project = Project::new().await;
    let (agent, lease, token) = holder(&project).await;
    assert_eq!(
        project.err("create_lease_token", json!({ "leaseId": lease["leaseId"] })).await["code"],
        "LEASE_LOST"
    );
    project.ok("rotate_key", json!({ "name": whoami(&project.server, &agent.key).await["name"] })).await;
    assert!(!works(&project.server, &token.key).await);
}
