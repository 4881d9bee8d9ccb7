//! Shrimp's documented calls, each on an empty server with no project named.

use crate::queue::steps::*;

async fn empty() -> (InProcess, Client) {
    let server = InProcess::start(&[]).await;
    let client = server.admin().at("/mcp/shrimp");
    (server, client)
}

async fn plan(shrimp: &Client, content: &str) -> Value {
    shrimp.ok("plan_task", json!({ "content": content })).await["taskId"].take()
}

#[tokio::test]
async fn a_task_is_planned_executed_verified_and_listed() {
    let server = Server::start(&[]);
    let shrimp = server.admin().at("/mcp/shrimp");
    assert_eq!(shrimp.ok("list_tasks", json!({})).await["tasks"], json!([]));
    let planned = shrimp.ok("plan_task", json!({ "content": "Implement user authentication" })).await;
    assert_has(
        &planned,
        json!({ "title": "Implement user authentication", "status": "pending", "subtasks": [] }),
    );

    let id = &planned["taskId"];
    let executed = shrimp.ok("execute_task", json!({ "taskId": id })).await;
    assert_has(&executed, json!({ "taskId": id, "status": "in_progress" }));
    assert_says(&executed["result"], "verify_task");
    let criteria = json!([{ "criterion": "Users can sign in", "evidence": "The sign-in test passes" }]);
    assert_has(
        &shrimp.ok("verify_task", json!({ "taskId": id, "criteria": criteria })).await,
        json!({ "verified": true, "issues": [] }),
    );

    let listed = shrimp.ok("list_tasks", json!({})).await;
    assert_has(
        &listed["tasks"],
        json!([{ "id": id, "status": "completed", "priority": 2, "dependencies": [] }]),
    );
}

#[tokio::test]
async fn execute_task_takes_a_task_by_name_or_else_the_highest_priority() {
    let (_server, shrimp) = empty().await;
    let [named, last, urgent] =
        [plan(&shrimp, "Write docs").await, plan(&shrimp, "Tidy").await, plan(&shrimp, "Fix it").await];
    let updated = shrimp.ok("update_task", json!({ "taskId": urgent, "updates": { "priority": 4 } })).await;
    assert_has(&updated, json!({ "taskId": urgent, "updated": true }));
    for (arguments, expected) in
        [(json!({}), urgent), (json!({ "taskName": "write docs" }), named), (json!({}), last)]
    {
        assert_eq!(shrimp.ok("execute_task", arguments).await["taskId"], expected);
    }
    shrimp.refused("execute_task", json!({ "taskName": "Write" }), "TASK_NOT_FOUND").await;
}

#[tokio::test]
async fn subtasks_name_their_dependencies_by_id_and_a_blocked_one_is_a_conflict() {
    let (_server, shrimp) = empty().await;
    let goal = plan(&shrimp, "Build it").await;
    let subtasks = json!([{ "key": "a", "title": "Design" }, { "title": "Code", "dependencies": ["a"] }]);
    let split = shrimp
        .ok("split_tasks", json!({ "taskId": goal, "approach": "sequential", "subtasks": subtasks }))
        .await;
    let (design, code) = (&split["subtasks"][0], &split["subtasks"][1]);
    assert_has(
        &split,
        json!({
            "parentTask": goal,
            "subtasks": [
                { "title": "Design", "dependencies": [] },
                { "title": "Code", "dependencies": [design["id"]] },
            ],
        }),
    );
    assert_says(
        &shrimp.refused("execute_task", json!({ "taskId": code["id"] }), "DEPENDENCY_CONFLICT").await,
        text(&design["ref"]),
    );

    for (included, titles) in [(true, vec!["Build it", "Design", "Code"]), (false, vec!["Build it"])] {
        assert_eq!(
            each(&shrimp.ok("list_tasks", json!({ "includeSubtasks": included })).await["tasks"], "title"),
            titles
        );
    }
    let whole = shrimp.task(text(&goal)).await;
    assert_has(
        &whole["subtasks"],
        json!([{ "id": design["id"], "parentId": goal, "status": "pending" }, { "id": code["id"] }]),
    );
}

#[tokio::test]
async fn updates_take_the_fields_of_the_task_object_and_lists_filter_by_its_statuses() {
    let (_server, shrimp) = empty().await;
    let [pending, completed, failed] =
        [plan(&shrimp, "A").await, plan(&shrimp, "B").await, plan(&shrimp, "C").await];
    shrimp.ok("execute_task", json!({ "taskId": completed, "agentName": "builder" })).await;
    let changes = [
        (
            &pending,
            json!({
                "title": "New",
                "description": "Longer",
                "priority": 1,
                "dependencies": [completed],
                "metadata": { "tags": ["x"] },
            }),
        ),
        (&completed, json!({ "status": "completed", "result": { "status": "queued" } })),
        (&failed, json!({ "status": "failed", "error": "No way" })),
    ];
    for (id, updates) in changes {
        shrimp.ok("update_task", json!({ "taskId": id, "updates": updates })).await;
        assert_has(&shrimp.task(text(id)).await, updates);
    }
    for (filter, id) in [("pending", &pending), ("completed", &completed), ("failed", &failed)] {
        assert_has(
            &shrimp.ok("list_tasks", json!({ "filter": filter })).await["tasks"],
            json!([{ "id": id, "status": filter }]),
        );
    }
    let metadata = shrimp.task(text(&completed)).await["metadata"].take();
    assert_eq!(metadata["assignedAgent"], "builder");
    assert!(
        ["createdAt", "updatedAt", "completedAt"]
            .map(|time| millis(&metadata[time]))
            .iter()
            .all(|time| *time > 0)
    );
}

#[tokio::test]
async fn a_deleted_task_has_a_backup() {
    let (_server, shrimp) = empty().await;
    let task = json!({ "taskId": plan(&shrimp, "Mistake").await });
    assert_has(
        &shrimp.ok("delete_task", task.clone()).await,
        json!({ "deleted": true, "backupCreated": true }),
    );
    shrimp.refused("execute_task", task.clone(), "TASK_NOT_FOUND").await;
    assert_eq!(shrimp.ok("restore_task", task).await["task"]["status"], "pending");
}

#[tokio::test]
async fn rules_and_research_answer_with_their_documented_keys_and_invent_nothing() {
    let (_server, shrimp) = empty().await;
    let setting = json!({ "projectPath": "/no/such/folder", "framework": "axum", "language": "Rust" });
    let rules = shrimp.ok("init_project_rules", setting.clone()).await["rules"].take();
    assert_has(&rules, setting);
    assert_eq!(
        [&rules["coding_standards"], &rules["file_structure"], &rules["dependencies"]],
        [&json!({}); 3]
    );

    let mut guidance = std::collections::BTreeSet::new();
    for depth in ["shallow", "medium", "deep"] {
        let research = shrimp.ok("research_mode", json!({ "topic": "Caches", "depth": depth })).await;
        assert_has(&research, json!({ "findings": [], "recommendations": [], "resources": [] }));
        guidance.insert(research["guidance"].to_string());
    }
    assert_eq!(guidance.len(), 3);
    shrimp.refused("research_mode", json!({ "topic": "Caches", "depth": "abyssal" }), "INVALID_PARAMS").await;
}

#[tokio::test]
async fn a_required_parameter_is_named_when_missing() {
    let shrimp = Project::new().await.at("/mcp/shrimp");
    let required = [("plan_task", "content"), ("research_mode", "topic")];
    for (tool, name) in required
        .into_iter()
        .chain(["split_tasks", "update_task", "delete_task", "verify_task"].map(|tool| (tool, "taskId")))
    {
        assert_says(&shrimp.refused(tool, json!({}), "INVALID_PARAMS").await, name);
    }
}
