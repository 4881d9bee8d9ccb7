use reqwest::{Method, Response};
use taskyard_tests::*;

use super::key_for;
use crate::queue::steps::{Actor, Steps, unique};

async fn get(client: &Client, path: &str) -> Response {
    client.request(Method::GET, path).send().await.unwrap()
}

#[tokio::test]
async fn a_stranger_is_sent_to_sign_in_and_then_back() {
    let response = http().get(Server::shared().url("/tasks/platform/3")).send().await.unwrap();
    assert_eq!(response.headers()["location"], "/sign-in?next=%2Ftasks%2Fplatform%2F3");
}

#[tokio::test]
async fn a_page_runs_only_our_own_scripts_and_they_are_cached_for_good() {
    let admin = Server::shared().admin();
    let page = get(&admin, "/connect").await;
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"));

    let html = page.text().await.unwrap();
    let script = html.split('"').find(|part| part.ends_with("/app.js")).unwrap();
    assert!(get(&admin, script).await.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    assert_eq!(get(&admin, "/assets/0/app.js").await.headers()["cache-control"], "no-store");
}

#[tokio::test]
async fn a_snippet_takes_only_a_valid_project_name() {
    let html = get(&Server::shared().admin(), "/connect?project=x%27%3Bid").await.text().await.unwrap();
    assert!(html.contains("letters, digits") && !html.contains("/mcp?project=x"));
}

#[tokio::test]
async fn a_limited_reader_sees_neither_other_projects_nor_controls() {
    let (project, other) = (Project::new().await, Project::with(json!({ "title": "Skunkworks" })).await);
    project.ok("create_task", json!({ "title": "Common knowledge" })).await;
    other.ok("create_task", json!({ "title": "Skunkworks knowledge" })).await;
    let reader = project.with_key(&key_for(&project, "read_only", true).await);

    for path in [
        format!("/projects/{}", project.name),
        format!("/tasks/{}/1", project.name),
        "/search?query=knowledge".into(),
    ] {
        let html = get(&reader, &path).await.text().await.unwrap();
        assert!(html.contains("Common knowledge"), "{path}");
        assert!(!html.contains("Skunkworks") && !html.contains("data-route"), "{path}");
    }
    assert_eq!(get(&reader, &format!("/tasks/{}/1", other.name)).await.status(), 404);
    assert_eq!(get(&reader, "/settings/keys").await.status(), 403);
}

#[tokio::test]
async fn the_inbox_names_who_asks_and_its_badge_counts_all_that_it_lists() {
    let (project, other) = (Project::new().await, Project::new().await);
    for place in [&project, &other] {
        let parent = place.add("Parked").await;
        let child = place.add(json!({ "title": "Failed", "parentId": parent, "maxRetries": 0 })).await;
        place.fail(&place.take(&child).await).await;
    }
    project.add(json!({ "title": "Held, which needs nobody", "hold": true })).await;
    project.finish(&project.add(json!({ "title": "To review", "review": "human" })).await).await;
    project.add("Asking").await;
    let bot = project.agent("worker").await;
    let lease = bot.ok("get_next_task", json!({ "agentName": "admin" })).await["leaseId"].take();
    bot.ok("ask_question", json!({ "leaseId": lease, "question": "Which?" })).await;

    let member = project.with_key(&key_for(&project, "member", true).await);
    let html = get(&member, "/inbox").await.text().await.unwrap();

    assert_eq!(html.matches("<article").count(), 4);
    assert!(html.contains(r#"Inbox</span><span class="count push">4<"#), "{html}");
    assert!(html.contains(&format!(r#"<strong>{}</strong> <span class="quiet">as admin<"#, bot.name)));
    assert!(html.contains("A subtask failed"));
    assert_eq!(html.matches(">Retry<").count(), 1, "only the subtask is worth retrying");
}

#[tokio::test]
async fn no_page_needs_many_round_trips() {
    let server = InProcess::start(&[]).await;
    let project = server.project().await;
    project
        .ok("create_tasks", json!({ "tasks": vec![json!({ "title": "a", "review": "human" }); 40] }))
        .await;
    for _ in 0..20 {
        let lease = project.ok("get_next_task", json!({})).await["leaseId"].take();
        project.ok("complete_task", json!({ "leaseId": lease })).await;
    }
    let views = ["", "/list", "/graph", "/insights", "/settings"]
        .map(|view| format!("/projects/{}{view}", project.name));
    for path in
        views.into_iter().chain(["/inbox".into(), "/agents".into(), format!("/tasks/{}/1", project.name)])
    {
        server.database.take_batches();
        assert_eq!(get(&project, &path).await.status(), 200, "{path}");
        assert!(server.database.take_batches().len() <= 12, "{path}");
    }
}

#[tokio::test]
async fn without_the_gui_sign_in_and_rest_remain() {
    let server = Server::start(&[("TASKYARD_ENABLE_GUI", "false")]);
    let admin = server.admin();
    for path in ["/", "/inbox", "/settings/keys"] {
        assert_eq!(get(&admin, path).await.status(), 404, "{path}");
    }
    assert_eq!(http().get(server.url("/sign-in")).send().await.unwrap().status(), 200);
    assert_eq!(get(&admin, "/api/projects").await.status(), 200);
}

#[tokio::test]
async fn a_search_for_a_ref_finds_its_task_and_those_that_mention_it() {
    let project = Project::new().await;
    let task = project.add("The original").await;
    project.add(format!("Follows up {task}")).await;
    let found = async |client: &Client, query: &str| {
        let page = get(client, &format!("/search?query={query}")).await;
        assert_eq!(page.status(), 200);
        let html = page.text().await.unwrap();
        ["The original", "Follows up"].map(|title| html.contains(title))
    };
    assert_eq!(found(&project, &task).await, [true, true]);
    assert_eq!(found(&project, "and/or").await, [false, false]);
    let stranger = json!({ "name": unique("stranger"), "projects": [Project::new().await.name] });
    assert_eq!(found(&*Actor::new(&project.server.admin(), stranger).await, &task).await, [false, false]);
}
