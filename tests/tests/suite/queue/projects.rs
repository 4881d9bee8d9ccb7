//! Which project a call means, and closing one.

use super::steps::*;

#[tokio::test]
async fn the_first_write_on_an_empty_server_makes_the_default_project() {
    let server = InProcess::start(&[]).await;
    let admin = server.admin();
    assert_eq!(admin.ok("list_tasks", json!({})).await["total"], 0);
    assert_eq!(admin.add("First").await, "default/1");
    assert_eq!(ref_of(&admin.claim().await), "default/1");
}

#[tokio::test]
async fn a_members_first_write_makes_the_urls_project_and_a_workers_does_not() {
    let name = unique("repository");
    let admin = Server::shared().admin().in_project(&name);
    admin.agent("worker").await.refused("create_task", json!({ "title": "No" }), "PERMISSION_DENIED").await;
    admin.refused("get_project", json!({}), "PROJECT_NOT_FOUND").await;

    let member = admin.agent("member").await;
    let mut made = futures::future::join_all((0..4).map(|_| member.add("Racing to be first"))).await;
    made.sort();
    assert_eq!(made, [1, 2, 3, 4].map(|number| format!("{name}/{number}")));
}

#[tokio::test]
async fn among_several_projects_lists_span_them_and_other_calls_list_the_choices() {
    let server = InProcess::start(&[]).await;
    let (admin, one, two) = (server.admin(), server.project().await, server.project().await);
    let tasks = [one.add("One").await, two.add("Two").await];
    assert_eq!(admin.listed(json!({})).await, tasks);
    assert_eq!(admin.task(&tasks[1]).await["title"], "Two");
    for (tool, arguments) in [("get_next_task", json!({})), ("create_task", json!({ "title": "Where?" }))] {
        let error = admin.err(tool, arguments).await;
        assert_says(&error["message"], &one.name);
        assert_says(&error["message"], &two.name);
    }

    one.ok("update_project", json!({ "status": "closed" })).await;
    assert_eq!(ref_of(&admin.claim().await), tasks[1]);
}

#[tokio::test]
async fn projects_are_listed_by_status_and_page() {
    let server = InProcess::start(&[]).await;
    let (closed, first, second) = (server.project().await, server.project().await, server.project().await);
    closed.ok("update_project", json!({ "status": "closed" })).await;
    let cases = [
        (json!({}), vec![&first, &second]),
        (json!({ "status": "active", "limit": 10 }), vec![&first, &second]),
        (json!({ "status": "closed" }), vec![&closed]),
        (json!({ "status": "all" }), vec![&closed, &first, &second]),
        (json!({ "status": "all", "limit": 1, "offset": 1 }), vec![&first]),
    ];
    for (filter, expected) in cases {
        let listed = server.admin().at("/mcp/taskdriver").ok("list_projects", filter).await;
        assert_eq!(
            each(&listed["projects"], "name"),
            expected.iter().map(|project| &*project.name).collect::<Vec<_>>()
        );
    }
}

#[tokio::test]
async fn a_projects_name_is_unique_and_found_in_any_letter_case() {
    let project = Project::new().await;
    let shouted = project.name.to_uppercase();
    project.refused("create_project", json!({ "name": shouted }), "CONFLICT").await;
    assert_eq!(project.ok("get_project", json!({ "projectId": shouted })).await["project"]["id"], project.id);
}

#[tokio::test]
async fn a_new_project_has_the_documented_defaults() {
    let project = Project::new().await;
    assert_eq!(
        project.ok("get_project", json!({})).await["project"]["config"],
        json!({
            "defaultMaxRetries": 3,
            "defaultLeaseDurationMinutes": 30,
            "reaperIntervalMinutes": 1,
            "retryDelaySeconds": 0,
            "review": "none",
        })
    );
}

#[tokio::test]
async fn a_closed_project_takes_no_tasks_or_claims_but_lets_running_work_finish() {
    let project = Project::new().await;
    let (_, left) = (project.add("Running").await, project.add("Left behind").await);
    let claim = project.claim().await;
    project.ok("update_project", json!({ "status": "closed" })).await;

    assert_says(&project.err("create_task", json!({ "title": "Late" })).await, "closed");
    assert_says(&project.err("execute_task", json!({ "taskId": left })).await, "closed");
    assert_eq!(project.idle().await["closed"], true);
    let done = project.ok("complete_task", json!({ "leaseId": claim["leaseId"], "next": true })).await;
    assert_has(&done, json!({ "task": { "status": "completed" }, "next": null }));
    assert_eq!(project.status(&left).await, "queued");

    project.ok("update_project", json!({ "status": "active" })).await;
    assert_eq!(ref_of(&project.claim().await), left);
}
