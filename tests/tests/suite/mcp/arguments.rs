//! Arguments as clients really send them.

use crate::queue::steps::*;

#[tokio::test]
async fn numbers_booleans_lists_and_objects_may_arrive_as_strings() {
    let project = Project::new().await;
    let updated = project.ok("update_project", json!({ "config": r#"{"defaultMaxRetries": "5"}"# })).await;
    assert_eq!(updated["project"]["config"]["defaultMaxRetries"], 5);

    let tasks = json!([{
        "title": "Coerced", "hold": "true", "priority": "3", "tags": r#"["a","b"]"#, "variables": r#"{"n": 1}"#,
    }]);
    project.ok("create_tasks", json!({ "tasks": tasks.to_string() })).await;
    let listed = project.ok("list_tasks", json!({ "limit": "1", "fields": "variables" })).await;
    assert_has(
        &listed["tasks"],
        json!([{ "hold": true, "priority": "high", "tags": ["a", "b"], "variables": { "n": 1 } }]),
    );
}

#[tokio::test]
async fn an_empty_optional_argument_counts_as_absent() {
    let project = Project::new().await;
    let task = project
        .add(json!({ "title": "Kept", "instructions": "Kept too", "tags": ["kept"], "priority": "low" }))
        .await;
    for empty in [json!(""), json!(null), json!([])] {
        let unused = json!({ "projectId": empty, "priority": empty, "tags": empty });
        let update =
            json!({ "taskId": task, "title": empty, "instructions": empty, "dueAt": empty, "hold": empty });
        project.ok("update_task", with(&unused, update)).await;
        assert_eq!(project.listed(with(&unused, json!({ "limit": empty, "status": empty }))).await, [&*task]);
    }
    assert_has(
        &project.task(&task).await,
        json!({ "title": "Kept", "instructions": "Kept too", "tags": ["kept"], "priority": "low" }),
    );
}

#[tokio::test]
async fn users_own_data_is_stored_as_given() {
    let project = Project::new().await;
    let own = json!({
        "n": "5",
        "flag": "true",
        "list": "[1]",
        "empty": "",
        "none": null,
        "nested": { "zero": 0, "no": [], "nil": null },
    });
    for result in [
        json!(r#"{"looks": "like JSON"}"#),
        json!("42"),
        json!(0),
        json!(false),
        json!([1.5, "二"]),
        own.clone(),
    ] {
        let task = project.add(json!({ "title": "Data", "variables": own })).await;
        let lease = project.claim().await["leaseId"].take();
        project.ok("complete_task", json!({ "leaseId": lease, "result": result, "outputs": own })).await;
        let stored = project.task(&task).await;
        assert_eq!([&stored["result"], &stored["outputs"], &stored["variables"]], [&result, &own, &own]);
    }
}

#[tokio::test]
async fn an_unknown_argument_is_refused_by_name_at_any_depth() {
    let project = Project::new().await;
    let calls = [
        ("create_task", json!({ "title": "A", "prioirty": "high" })),
        ("create_tasks", json!({ "tasks": [{ "title": "A" }, { "title": "B", "prioirty": "high" }] })),
        ("update_project", json!({ "config": { "prioirty": "high" } })),
        ("task_create", json!({ "title": "A", "prioirty": "high" })),
    ];
    for (tool, arguments) in calls {
        assert_says(&project.refused(tool, arguments, "INVALID_PARAMS").await["message"], "prioirty");
    }
    assert!(project.listed(json!({})).await.is_empty());
}

#[tokio::test]
async fn a_value_that_cannot_be_read_names_its_argument() {
    let project = Project::new().await;
    let wrong = json!({
        "priority": "soonish",
        "dueAt": "next Tuesday",
        "hold": "perhaps",
        "variables": "[1]",
        "maxRetries": 1.5,
    });
    for (name, value) in wrong.as_object().unwrap() {
        let error =
            project.refused("create_task", json!({ "title": "A", name: value }), "INVALID_PARAMS").await;
        assert_says(&error["message"], name);
    }
}
