//! Resources, under both schemes. Each reads the same as a tool, for clients that cannot read them.

use super::taskflow::Board;
use crate::mcp::wire::*;
use crate::queue::steps::*;

async fn read(client: &Client, path: &str) -> Value {
    let mut bodies = Vec::new();
    for uri in ["taskyard", "taskflow"].map(|scheme| format!("{scheme}://{path}")) {
        let reply = client.rpc("resources/read", json!({ "uri": uri })).await;
        assert_has(
            &reply,
            json!({ "result": { "contents": [{ "uri": uri, "mimeType": "application/json" }] } }),
        );
        bodies.push(text(&reply["result"]["contents"][0]["text"]).parse::<Value>().unwrap());
    }
    assert_eq!(bodies[0], bodies[1]);
    bodies.remove(0)
}

#[tokio::test]
async fn all_the_resources_are_listed_and_the_admins_only_to_admins() {
    let names = async |client: &Client| {
        let fixed = client.rpc("resources/list", json!({})).await;
        let templates = client.rpc("resources/templates/list", json!({})).await;
        let mut names = [
            each(&fixed["result"]["resources"], "name"),
            each(&templates["result"]["resourceTemplates"], "name"),
        ]
        .concat();
        names.sort();
        names.join(" ")
    };
    let admin = Server::shared().admin().at("/mcp/taskflow");
    assert_eq!(
        names(&admin).await,
        "actor_get actor_list admin_stats attachment_list board_detail board_get board_list \
         board_overview comment_list delivery_list dependency_list tag_list task_detail task_get \
         task_list task_search webhook_get webhook_list workflow_get"
    );
    let member = admin.agent("member").await;
    assert_eq!(names(&member).await.split(' ').count(), 15);
    for path in ["admin/stats", "webhooks", "webhooks/1", "webhooks/1/deliveries"] {
        assert_says(
            &member.rpc("resources/read", json!({ "uri": format!("taskflow://{path}") })).await,
            "PERMISSION_DENIED",
        );
    }
}

#[tokio::test]
async fn each_resource_of_a_board_holds_its_data_and_equals_its_tool() {
    let board = Board::new().await;
    board.ok("task_create", json!({ "title": "Second" })).await;
    board.ok("comment_create", json!({ "num": 1, "body": "Hello" })).await;
    board.ok("attachment_create", json!({ "num": 1, "ref_type": "git_pr", "reference": "42" })).await;
    board
        .ok("dependency_create", json!({ "num": 1, "depends_on_board": board.slug, "depends_on_num": 2 }))
        .await;
    let comments = json!({ "comments": [{ "body": "Hello" }] });
    let links = json!({ "dependencies": [{ "dependsOn": board.task_ref(2) }] });
    let attachments = json!({ "attachments": [{ "reference": "42" }] });
    let all = with(&with(&comments, links.clone()), attachments.clone());
    let cases = [
        ("", "get_project", json!({ "project": { "title": "The platform" } })),
        (
            "/detail",
            "get_project_detail",
            with(&all, json!({ "tasks": [{}, {}], "audit": [{}, {}, {}, {}, {}, {}] })),
        ),
        ("/overview", "get_project_stats", json!({ "states": { "backlog": 2, "done": 0 } })),
        ("/workflow", "get_workflow", json!({ "workflow": { "initial_state": "backlog" } })),
        ("/tags", "list_tags", json!({ "tags": [{ "tag": "bug", "count": 1 }] })),
        ("/tasks", "list_tasks", json!({ "total": 2 })),
        ("/tasks/1", "get_task", json!({ "task": { "title": "Fix sign-in" } })),
        ("/tasks/1/detail", "task_detail", all),
        ("/tasks/1/comments", "list_comments", comments),
        ("/tasks/1/dependencies", "list_dependencies", links),
        ("/tasks/1/attachments", "list_attachments", attachments),
    ];
    for (path, tool, expected) in cases {
        let body = read(&board.admin, &format!("boards/{}{path}", board.slug)).await;
        assert_has(&body, expected);
        let subject = if path.contains("/1") {
            json!({ "taskId": board.task_ref(1) })
        } else {
            json!({ "projectId": board.slug })
        };
        assert_eq!(body, board.admin.ok(tool, subject).await, "{path}");
    }
}

#[tokio::test]
async fn the_servers_own_resources_hold_boards_actors_and_stats() {
    let (server, project) = on_a_clock(json!({})).await;
    let admin = server.admin().at("/mcp/taskflow");
    project.add("Counted").await;
    admin.ok("actor_create", json!({ "name": "ana", "type": "human" })).await;
    admin.ok("actor_create", json!({ "name": "ana/bot", "role": "worker" })).await;

    assert_has(&read(&admin, "boards").await, json!({ "projects": [{ "name": project.name }] }));
    assert_has(&read(&admin, "tasks").await, json!({ "tasks": [{ "title": "Counted" }] }));
    assert_says(&read(&admin, "actors").await, "ana/bot");
    assert_has(
        &read(&admin, "actors/ana%2Fbot").await,
        json!({ "actor": { "name": "ana/bot", "role": "worker" } }),
    );
    assert_has(
        &read(&admin, "admin/stats").await,
        json!({ "activeProjects": 1, "actors": 3, "tasks": { "queued": 1 } }),
    );
}

#[tokio::test]
async fn a_webhook_is_created_read_updated_and_deleted() {
    // Nothing is delivered here, since no pump runs.
    let server = InProcess::start(&[("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "true")]).await;
    let (admin, url) = (server.admin().at("/mcp/taskflow"), server.url("/hook"));
    let webhook = json!({
        "url": url,
        "events": ["task_created"],
        "secret": "a secret that is long enough to sign with",
    });
    let id = admin.ok("webhook_create", webhook).await["webhook"]["id"].take();
    admin.ok("webhook_update", json!({ "id": id, "events": ["task_completed"] })).await;

    let (path, expected) = (
        format!("webhooks/{}", id.to_string().trim_matches('"')),
        json!({ "url": url, "events": ["task_completed"] }),
    );
    let listed = read(&admin, "webhooks").await;
    assert_has(&listed, json!({ "webhooks": [expected] }));
    assert_omits(&listed, "long enough");
    assert_has(&read(&admin, &path).await, json!({ "webhook": expected }));
    assert_has(&read(&admin, &format!("{path}/deliveries")).await, json!({ "deliveries": [] }));

    admin.ok("webhook_delete", json!({ "id": id })).await;
    assert_has(&read(&admin, "webhooks").await, json!({ "webhooks": [] }));
}

#[tokio::test]
async fn a_query_string_filters_and_pages() {
    let (board, word) = (Board::new().await, unique("needle"));
    board.ok("task_create", json!({ "title": word, "priority": "low" })).await;
    let list = format!("boards/{}/tasks", board.slug);
    let cursor = read(&board.admin, &format!("{list}?limit=1")).await["nextCursor"].take();
    for path in [
        format!("{list}?priority=low&state=backlog"),
        format!("{list}?cursor={}", text(&cursor)),
        format!("tasks?q={word}"),
    ] {
        assert_eq!(each(&read(&board.admin, &path).await["tasks"], "ref"), [board.task_ref(2)], "{path}");
    }
}

#[tokio::test]
async fn a_missing_resource_has_each_eras_own_code() {
    let admin = Server::shared().admin();
    for uri in ["taskyard://boards/no-such-board", "taskyard://nothing", "other://boards"] {
        assert_has(
            &admin.rpc("resources/read", json!({ "uri": uri })).await["error"],
            json!({ "code": -32002, "data": { "uri": uri } }),
        );
        assert_eq!(refusal(modern(&admin, "resources/read", json!({ "uri": uri }))).await.1, -32602);
    }
}
