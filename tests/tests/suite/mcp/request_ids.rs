//! `requestId`, which makes it safe to call again after a timeout.

use crate::queue::steps::*;

#[tokio::test]
async fn every_creating_call_returns_its_first_answer_when_repeated() {
    let project = Project::new().await;
    let (task, other) = (project.add("One").await, project.add("Two").await);
    let calls = [
        ("create_project", json!({ "name": unique("once") })),
        ("create_task_type", json!({ "name": "once" })),
        ("create_task", json!({ "title": "Once" })),
        ("create_tasks", json!({ "tasks": [{ "key": "a", "title": "Once" }] })),
        ("add_comment", json!({ "taskId": task, "body": "Once" })),
        ("add_attachment", json!({ "taskId": task, "type": "file", "reference": "once.txt" })),
        ("add_dependency", json!({ "taskId": task, "dependsOn": other })),
        ("plan_task", json!({ "content": "Once" })),
        ("split_tasks", json!({ "taskId": other, "subtasks": [{ "title": "Once" }] })),
    ];
    for (tool, arguments) in calls {
        let arguments = with(&arguments, json!({ "requestId": unique(tool) }));
        let first = project.ok(tool, arguments.clone()).await;
        let history = project.ok("list_events", json!({})).await;
        assert_eq!(project.ok(tool, arguments).await, first);
        assert_eq!(project.ok("list_events", json!({})).await, history, "{tool}");
    }
}

#[tokio::test]
async fn racing_repeats_make_one_task() {
    let project = Project::new().await;
    let task = json!({ "title": "Once", "requestId": unique("race") });
    let answers = futures::future::join_all((0..8).map(|_| project.add(task.clone()))).await;
    assert_eq!(answers, vec![answers[0].clone(); 8]);
    assert_eq!(project.listed(json!({})).await.len(), 1);
}

#[tokio::test]
async fn a_request_id_belongs_to_one_actor_and_one_set_of_arguments() {
    let (project, elsewhere) = (Project::new().await, Project::new().await);
    let task = json!({ "title": "Once", "requestId": unique("mine") });
    let first = project.add(task.clone()).await;
    project.refused("create_task", with(&task, json!({ "title": "Other" })), "CONFLICT").await;
    elsewhere.refused("create_task", task.clone(), "CONFLICT").await;
    assert_ne!(project.agent("member").await.add(task).await, first);
}

#[tokio::test]
async fn a_refused_call_does_not_use_up_its_request_id() {
    let project = Project::new().await;
    let task = json!({
        "title": "Second",
        "dependsOn": [format!("{}/1", project.name)],
        "requestId": unique("early"),
    });
    project.refused("create_task", task.clone(), "TASK_NOT_FOUND").await;
    project.add("First").await;
    assert_eq!(project.status(&project.add(task).await).await, "blocked");
}

#[tokio::test]
async fn a_request_id_is_remembered_for_a_day() {
    let (server, project) = on_a_clock(json!({})).await;
    let task = json!({ "title": "Daily", "requestId": "daily" });
    let first = project.add(task.clone()).await;
    server.advance(minutes(23 * 60));
    server.app.maintain().await.unwrap();
    assert_eq!(project.add(task.clone()).await, first);
    server.advance(minutes(2 * 60));
    assert_ne!(project.add(task).await, first);
}

#[tokio::test]
async fn a_request_id_survives_a_restart_and_its_record_holds_no_key() {
    let mut server = Server::start(&[]);
    let (task, actor) =
        (json!({ "title": "Once", "requestId": "task" }), json!({ "name": "bot", "requestId": "actor" }));
    let first = server.admin().add(task.clone()).await;
    let key = server.admin().ok("create_actor", actor.clone()).await["apiKey"].take();
    server.restart(&[]);

    assert_eq!(server.admin().add(task).await, first);
    assert_has(
        &server.admin().ok("create_actor", actor).await,
        json!({ "actor": { "name": "bot" }, "apiKey": null }),
    );
    let records: Vec<String> = server.database().query("SELECT answer FROM requests").await.column().unwrap();
    assert_eq!(records.len(), 2);
    assert_omits(&json!(records), text(&key));
}
