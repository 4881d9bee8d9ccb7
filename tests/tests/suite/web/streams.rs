use std::time::Duration;

use reqwest::Method;
use taskyard_tests::*;

use super::listeners::{Events, Socket};
use super::{key_for, sign_in};

#[tokio::test]
async fn the_socket_tells_of_a_tasks_life_and_resumes_after_an_id() {
    let (server, mut told) = (Server::start(&[]), Vec::new());
    let project = server.project().await;
    let key = [("Authorization", &*format!("Bearer {ADMIN_KEY}"))];
    let mut socket = Socket::open(&server, "", &key).await.unwrap();

    let id = project.ok("create_task", json!({ "title": "Draft" })).await["task"]["id"].take();
    told.push(socket.next().await);
    project.ok("update_task", json!({ "taskId": id, "title": "Final" })).await;
    told.push(socket.next().await);
    project.ok("delete_task", json!({ "taskId": id })).await;
    told.push(socket.next().await);

    let summary: Value =
        told.iter().map(|message| json!([message["event"], message["data"]["id"]])).collect();
    assert_eq!(summary, json!([["task:created", id], ["task:updated", id], ["task:deleted", id]]));
    assert_eq!([&told[0]["data"]["title"], &told[1]["data"]["title"]], ["Draft", "Final"]);
    let mut resumed = Socket::open(&server, &format!("?after={}", told[1]["id"]), &key).await.unwrap();
    assert_eq!(resumed.next().await, told[2]);
}

#[tokio::test]
async fn a_stream_needs_a_credential_and_a_browser_needs_our_origin() {
    let server = Server::shared();
    let (cookie, ours) = (sign_in(server, ADMIN_KEY).await, server.url(""));
    let open = async |headers: &[(&'static str, &str)]| Socket::open(server, "", headers).await.err();

    assert_eq!(open(&[]).await, Some(401));
    assert_eq!(open(&[("Cookie", &cookie), ("Origin", "https://other.example")]).await, Some(403));
    assert_eq!(open(&[("Cookie", &cookie), ("Origin", &ours)]).await, None);

    let events = || http().get(server.url("/api/events"));
    assert_eq!(events().send().await.unwrap().status(), 401);
    let foreign = events().header("Cookie", &cookie).header("Origin", "https://other.example");
    assert_eq!(foreign.send().await.unwrap().status(), 403);
    assert_eq!(server.admin().request(Method::GET, "/ws").send().await.unwrap().status(), 400);
}

#[tokio::test]
async fn events_resume_from_the_last_id_with_none_lost_or_repeated() {
    let server = Server::start(&[]);
    let (project, other) = (server.project().await, server.project().await);
    let request = || project.request(Method::GET, &format!("/api/events?project={}", project.name));
    let mut events = Events::open(request()).await;
    other.ok("create_task", json!({ "title": "elsewhere" })).await;
    let tasks: Vec<_> = (0..450).map(|number| json!({ "title": number.to_string() })).collect();
    project.ok("create_tasks", json!({ "tasks": tasks })).await;

    for (number, task) in tasks.iter().enumerate() {
        if number == 10 {
            events = Events::open(request().header("Last-Event-ID", &events.last_id)).await;
        }
        assert_eq!(events.next().await.unwrap()["data"]["title"], task["title"]);
    }
}

#[tokio::test]
async fn a_limited_key_hears_only_its_projects_and_its_stream_ends_with_it() {
    let server = Server::start(&[]);
    let (project, other) = (server.project().await, server.project().await);
    let limited = project.with_key(&key_for(&project, "member", true).await);
    let name = format!("member-true-{}", project.name);
    let mut events = Events::open(limited.request(Method::GET, "/api/events")).await;

    other.ok("create_task", json!({ "title": "secret" })).await;
    project.ok("create_task", json!({ "title": "shared" })).await;
    assert_eq!(events.next().await.unwrap()["data"]["title"], "shared");

    project.ok("update_actor", json!({ "name": name, "active": false })).await;
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn the_id_to_resume_from_moves_past_other_projects_events() {
    let server = InProcess::start(&[]).await;
    let (project, other) = (server.project().await, server.project().await);
    let (query, key) = (format!("?project={}", project.name), format!("Bearer {ADMIN_KEY}"));
    let mut events = Events::open(project.request(Method::GET, &format!("/api/events{query}"))).await;
    project.ok("create_task", json!({ "title": "ours" })).await;
    other.ok("create_task", json!({ "title": "theirs" })).await;
    let last = other.ok("list_events", json!({})).await["events"][0]["id"].to_string();

    assert_eq!(events.next().await.unwrap()["data"]["title"], "ours");
    while events.last_id != last {
        assert!(!events.line().await.unwrap().starts_with("data"));
    }

    let mut socket =
        Socket::open(&server, &format!("{query}&after=0"), &[("Authorization", &key)]).await.unwrap();
    assert_eq!(socket.next().await["data"]["title"], "ours");
    server.advance(Duration::from_secs(10 * 60));
    assert_eq!(socket.next().await["id"].to_string(), last);
}
