//! Templates and duplicates.

use super::steps::*;

async fn project_with_type(fields: Value) -> Project {
    let project = Project::new().await;
    project
        .ok("create_task_type", with(&json!({ "name": "scan", "template": "Scan {{target}}" }), fields))
        .await;
    project
}

fn scan(target: &str) -> Value {
    json!({ "typeId": "scan", "variables": { "target": target } })
}

#[tokio::test]
async fn variables_render_once_in_the_template_and_the_tasks_own_text() {
    let project = project_with_type(json!({})).await;
    let own = r#"Then {{depth}} levels of {"a": {"b": 1}} and ${{ secrets.KEY }}"#;
    let task =
        json!({ "typeId": "scan", "instructions": own, "variables": { "target": "{{depth}}", "depth": 2 } });
    assert_eq!(
        project.task(&project.add(task).await).await["instructions"],
        "Scan {{depth}}\n\nThen 2 levels of {\"a\": {\"b\": 1}} and ${{ secrets.KEY }}"
    );
}

#[tokio::test]
async fn a_missing_variable_is_named_and_makes_no_task() {
    let project = project_with_type(json!({})).await;
    let tasks = json!({ "tasks": [scan("a"), { "typeId": "scan", "variables": { "traget": "b" } }] });
    assert_says(&project.refused("create_tasks", tasks, "INVALID_PARAMS").await["message"], "target");
    assert!(project.listed(json!({})).await.is_empty());
}

#[tokio::test]
async fn a_new_template_reaches_unstarted_and_retried_tasks_only() {
    let project = project_with_type(json!({ "maxRetries": 0 })).await;
    let tasks = queue_tasks(&project, 4, |number| scan(&number.to_string())).await;
    project.finish(&tasks[0]).await;
    project.take(&tasks[1]).await;
    project.fail(&project.take(&tasks[2]).await).await;

    project.ok("update_task_type", json!({ "typeId": "scan", "template": "Audit {{target}}" })).await;
    project.ok("retry_task", json!({ "taskId": tasks[2] })).await;
    let listed = project.ok("list_tasks", json!({ "fields": ["instructions"] })).await;
    assert_eq!(each(&listed["tasks"], "instructions"), ["Scan 0", "Scan 1", "Audit 2", "Audit 3"]);
}

#[tokio::test]
async fn duplicates_are_allowed_by_default() {
    let project = project_with_type(json!({})).await;
    assert_ne!(project.add(scan("a")).await, project.add(scan("a")).await);
}

#[tokio::test]
async fn an_ignored_duplicate_returns_the_first_whatever_the_order_of_its_variables() {
    let project = project_with_type(json!({ "duplicateHandling": "ignore" })).await;
    let first = project.add(json!({ "typeId": "scan", "variables": { "target": "a", "depth": 1 } })).await;
    let twin = json!({ "typeId": "scan", "variables": { "depth": 1, "target": "a" } });
    assert_has(
        &project.ok("create_task", twin.clone()).await,
        json!({ "task": { "ref": first }, "duplicate": true }),
    );
    assert_ne!(project.add(with(&twin, json!({ "instructions": "But faster" }))).await, first);
}

#[tokio::test]
async fn a_refused_duplicate_names_the_first_until_that_has_failed_or_gone() {
    let project = project_with_type(json!({ "duplicateHandling": "fail", "maxRetries": 0 })).await;
    let first = project.add(scan("a")).await;
    assert_says(&project.refused("create_task", scan("a"), "DUPLICATE_TASK").await, &first);

    project.fail(&project.claim().await).await;
    project.transition(&project.add(scan("a")).await, "cancel").await;
    project.ok("delete_task", json!({ "taskId": project.add(scan("a")).await })).await;
    project.finish(&project.add(scan("a")).await).await;
    project.refused("create_task", scan("a"), "DUPLICATE_TASK").await;
}

#[tokio::test]
async fn racing_duplicates_make_one_task() {
    let project = project_with_type(json!({ "duplicateHandling": "ignore" })).await;
    let made = futures::future::join_all((0..8).map(|_| project.add(scan("a")))).await;
    project.ok("create_tasks", json!({ "tasks": [scan("a"), scan("b"), scan("b")] })).await;
    assert!(made.iter().all(|task| *task == made[0]), "{made:?}");
    assert_eq!(project.listed(json!({})).await.len(), 2);
}
