use reqwest::{Method, RequestBuilder};
use taskyard_tests::*;

use super::{key_for, sign_in};
use crate::mcp::wire::answer;

fn tasks(project: &Project, method: Method, query: &str) -> RequestBuilder {
    project.request(method, &format!("/api/tasks?project={}{query}", project.name))
}

#[tokio::test]
async fn a_task_is_created_listed_read_updated_and_deleted() {
    let project = Project::new().await;
    let body = json!({ "title": "Write docs", "description": "All of them", "priority": 3 });
    let (status, created) = answer(tasks(&project, Method::POST, "").json(&body)).await;
    assert_eq!(status, 201, "{created}");
    answer(tasks(&project, Method::POST, "").json(&json!({ "title": "Another" }))).await;

    let (_, page) = answer(tasks(&project, Method::GET, "&status=pending&limit=1&offset=1")).await;
    assert_eq!([&page["total"], &page["offset"], &page["limit"]], [2, 1, 1]);
    assert_eq!(page["tasks"].as_array().unwrap().len(), 1);

    let by_id = format!("/api/tasks/{}", created["task"]["id"].as_str().unwrap());
    let by_ref = format!("/api/tasks/{}%2F1", project.name);
    let change = json!({ "status": "in_progress", "priority": 1 });
    assert_eq!(answer(project.request(Method::PUT, &by_id).json(&change)).await.0, 200);
    let task = answer(project.request(Method::GET, &by_ref)).await.1["task"].take();
    assert_eq!(
        [&task["instructions"], &task["status"], &task["priority"]],
        ["All of them", "running", "low"]
    );

    assert_eq!(answer(project.request(Method::DELETE, &by_id)).await.1["deleted"], true);
    let (status, missing) = answer(project.request(Method::GET, &by_id)).await;
    assert_eq!((status, &missing["error"]["code"]), (404, &json!("TASK_NOT_FOUND")));
}

#[tokio::test]
async fn a_repeated_idempotency_key_gets_the_first_answer() {
    let project = Project::new().await;
    let create = |title| {
        answer(
            tasks(&project, Method::POST, "")
                .header("Idempotency-Key", &project.id)
                .json(&json!({ "title": title })),
        )
    };
    assert_eq!(create("Once").await, create("Once").await);
    assert_eq!(create("Something else").await.0, 409);
    assert_eq!(answer(tasks(&project, Method::GET, "")).await.1["total"], 1);
}

#[tokio::test]
async fn bad_input_is_refused_by_its_cause_and_changes_nothing() {
    let project = Project::new().await;
    let post = |query| tasks(&project, Method::POST, query);
    let cases = [
        (post("").body("{\"title\": "), 400, "JSON object"),
        (post("").body("[]"), 400, "JSON object"),
        (post("").json(&json!({ "title": "a", "titel": "b" })), 400, "titel"),
        (post("&title=a").json(&json!({ "title": "b" })), 400, "title is given twice"),
        (post("").json(&json!({ "title": "a", "description": "x".repeat(300_000) })), 413, "256 KiB"),
        (tasks(&project, Method::GET, "&limit=many"), 400, "limit"),
    ];
    for (request, expected, cause) in cases {
        let (status, body) = answer(request).await;
        assert!(
            status == expected && body["error"]["message"].as_str().unwrap().contains(cause),
            "{status} {body}"
        );
    }
    assert_eq!(answer(tasks(&project, Method::GET, "")).await.1["total"], 0);
}

#[tokio::test]
async fn a_write_needs_a_credential_a_role_and_with_a_cookie_our_origin() {
    let project = Project::new().await;
    let url = project.server.url(&format!("/api/tasks?project={}", project.name));
    let post = || http().post(&url).json(&json!({ "title": "a" }));
    let cookie = sign_in(&project.server, ADMIN_KEY).await;

    assert_eq!(answer(post()).await.0, 401);
    assert_eq!(answer(post().bearer_auth(key_for(&project, "read_only", false).await)).await.0, 403);
    assert_eq!(answer(post().header("Cookie", &cookie)).await.0, 403);
    assert_eq!(
        answer(post().header("Cookie", &cookie).header("Origin", project.server.url(""))).await.0,
        201
    );
}

#[tokio::test]
async fn the_document_describes_every_tool() {
    let server = Server::shared();
    let (_, document) = answer(http().get(server.url("/api/openapi.json"))).await;
    let paths = document["paths"].as_object().unwrap().values();
    let described: Vec<_> =
        paths.flat_map(|path| path.as_object().unwrap().values()).map(|at| &at["operationId"]).collect();

    let listed = server.admin().rpc("tools/list", json!({})).await;
    let tools = listed["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), described.len());
    assert!(tools.iter().all(|tool| described.contains(&&tool["name"])));
}
