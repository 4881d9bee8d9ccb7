//! From the native server to the host under test, with nothing lost.

use taskyard_tests::*;

use super::{command, run};

/// The tables that an export carries.
const TABLES: [&str; 17] = [
    "projects",
    "task_types",
    "templates",
    "tasks",
    "task_texts",
    "task_outcomes WHERE coalesce(result, outputs, error, checkpoint) IS NOT NULL",
    "task_tags",
    "ancestry",
    "links",
    "comments",
    "attachments",
    "questions",
    "research",
    "research_links",
    "leases",
    "held_locks",
    "lanes",
];

/// Two projects with a task in every condition. Returns the secrets that it made.
async fn populate(admin: &Client) -> Vec<String> {
    admin.ok("create_actor", json!({ "name": "ana", "type": "human", "role": "member" })).await;
    let bot =
        admin.ok("create_actor", json!({ "name": "ana/bot", "type": "ai_agent", "role": "member" })).await;
    let key = bot["apiKey"].as_str().unwrap();
    admin
        .ok(
            "create_project",
            json!({ "name": "shed", "instructions": "Wear gloves.", "config": { "maxRunning": 5 } }),
        )
        .await;
    admin.ok("create_project", json!({ "name": "yard", "title": "The yard" })).await;
    admin.in_project("yard").ok("create_task", json!({ "title": "Clear the site" })).await;
    let bot = admin.with_key(key).in_project("shed");
    bot.ok("init_project_rules", json!({ "language": "Oak" })).await;
    bot.ok("create_task_type", json!({ "name": "paint", "template": "Paint {{side}}." })).await;
    let long = |letter: &str| letter.repeat(200_000);
    let tasks = json!([
        { "key": "done", "title": "Done", "typeId": "paint", "variables": { "side": "north", "coats": 1.5, "empty": "" } },
        { "title": "Failed", "maxRetries": 0, "batchId": "b" },
        { "title": "Running", "locks": ["src/walls"], "tags": ["timber"] },
        { "title": "In review", "review": "agent", "criteria": ["Plumb"] },
        { "title": "Asking", "priority": "low" },
        { "key": "parent", "title": "Parent", "dependsOn": ["yard/1"] },
        { "title": "Child 子", "parentId": "parent", "assignee": "ana", "dueAt": "2030-01-01" },
        { "title": "Deleted", "tags": ["gone"] },
        { "title": "Held", "hold": true, "instructions": long("a") },
        { "title": "Later", "notBefore": "2099-01-01" },
        { "title": "Locked out", "locks": ["src"], "priority": "critical" },
        { "key": "goal", "title": "Completed itself" },
        { "title": "Last step", "parentId": "goal" },
        { "title": "Ready", "dependsOn": ["done"] },
    ]);
    bot.ok("create_tasks", json!({ "tasks": tasks })).await;
    let claim = async |number: u32| {
        let task = json!({ "taskId": format!("shed/{number}"), "agentName": format!("hand-{number}") });
        bot.ok("execute_task", task).await["leaseId"].as_str().unwrap().to_owned()
    };
    bot.ok(
        "complete_task",
        json!({ "leaseId": claim(1).await, "result": [1, null, "two"], "outputs": { "n": 0.1 } }),
    )
    .await;
    bot.ok("fail_task", json!({ "leaseId": claim(2).await, "error": "Rain" })).await;
    let running = claim(3).await;
    bot.ok(
        "extend_task_lease",
        json!({ "taskId": "shed/3", "extensionMinutes": 60, "checkpoint": { "wall": 2 } }),
    )
    .await;
    bot.ok("complete_task", json!({ "leaseId": claim(4).await, "result": "" })).await;
    bot.ok(
        "ask_question",
        json!({ "leaseId": claim(5).await, "question": "Which colour?", "options": ["red", "green"] }),
    )
    .await;
    bot.ok("complete_task", json!({ "leaseId": claim(13).await })).await;
    bot.ok("update_task_type", json!({ "typeId": "paint", "template": "Stain {{side}} {{colour}}." })).await;
    bot.ok("delete_task", json!({ "taskId": "shed/8" })).await;
    bot.ok("update_task", json!({ "taskId": "shed/9", "instructions": long("b") })).await;
    bot.ok("add_comment", json!({ "taskId": "shed/6", "body": "Two\r\nlines " })).await;
    bot.ok(
        "add_attachment",
        json!({ "taskId": "shed/6", "type": "url", "reference": "https://example.com/plan" }),
    )
    .await;
    bot.ok("research_mode", json!({ "topic": "Stains", "taskId": "shed/14", "findings": ["Linseed lasts"] }))
        .await;
    admin.ok("update_project", json!({ "projectId": "yard", "status": "closed" })).await;
    vec![key.to_owned(), ADMIN_KEY.to_owned(), running.split_once('-').unwrap().1.to_owned()]
}

/// What users see, which an export could not match by leaving the same thing out twice.
async fn as_shown(admin: &Client) -> String {
    let fields = [
        "instructions",
        "criteria",
        "variables",
        "result",
        "outputs",
        "error",
        "checkpoint",
        "blockedBy",
        "attempts",
        "lease",
        "times",
    ];
    let shed = admin.in_project("shed");
    json!([
        shed.ok("list_tasks", json!({ "fields": fields, "limit": 100 })).await["tasks"],
        shed.ok("list_tasks", json!({ "query": "子" })).await["tasks"],
        shed.ok("list_tasks", json!({ "status": "deleted" })).await["tasks"],
        shed.ok("list_tags", json!({})).await["tags"],
        shed.ok("list_research", json!({ "query": "linseed" })).await["research"],
        shed.ok("peek_next_task", json!({})).await["available"],
    ])
    .to_string()
    .replace(admin.server.address(), "server")
}

async fn row_counts(server: &Server) -> Vec<(&'static str, u64)> {
    let (database, mut counts) = (server.database(), Vec::new());
    for table in TABLES {
        counts
            .push((table, database.query(&format!("SELECT count(*) FROM {table}")).await.scalar().unwrap()));
    }
    counts
}

#[tokio::test]
async fn an_export_imported_elsewhere_exports_the_same_and_work_goes_on() {
    let (old, new, folder) = (Server::start_on(Host::Native, &[]), Server::start(&[]), scratch_dir());
    let secrets = populate(&old.admin()).await;
    let path = folder.path().join("all.jsonl");
    let path = path.to_str().unwrap();
    run(command(&old.admin(), &["export", "--output", path])).await.unwrap();
    let exported = std::fs::read_to_string(path).unwrap();
    assert!(!secrets.iter().any(|secret| exported.contains(secret)));

    let report = run(command(&new.admin(), &["import", path])).await.unwrap();
    assert!(!report.contains("Not carried over"), "{report}");
    let again = run(command(&new.admin(), &["export"])).await.unwrap();
    assert_eq!(again.lines().count(), 19);
    for (after, before) in again.lines().zip(exported.lines()) {
        assert!(after == before, "{after:.3000}\nwas\n{before:.3000}");
    }
    assert_eq!(as_shown(&new.admin()).await, as_shown(&old.admin()).await);
    assert_eq!(row_counts(&new).await, row_counts(&old).await);

    let admin = new.admin().in_project("shed");
    let bot = admin.ok("get_actor", json!({ "name": "ana/bot" })).await["actor"].take();
    assert_eq!(
        [&bot["active"], &bot["role"], &bot["owner"]],
        [&json!(false), &json!("read_only"), &json!("ana")]
    );
    for name in ["ana", "ana/bot"] {
        admin.ok("update_actor", json!({ "name": name, "active": true, "role": "member" })).await;
    }
    let bot = admin
        .with_key(admin.ok("create_key", json!({ "name": "ana/bot" })).await["apiKey"].as_str().unwrap());
    assert_eq!(bot.ok("get_next_task", json!({})).await["task"]["title"], "Ready");
    bot.ok("complete_task", json!({ "taskId": "shed/3", "agentName": "hand-3" })).await;
    assert_eq!(bot.ok("get_next_task", json!({})).await["task"]["title"], "Locked out");
    assert_eq!(bot.ok("create_task", json!({ "title": "New" })).await["task"]["ref"], "shed/15");
}
