//! TaskFlow's tools and tips, under its own names and arguments.

use crate::queue::steps::*;

/// A board with one task, at a URL that names no project.
pub struct Board {
    pub admin: Client,
    pub slug: String,
}

impl Board {
    pub async fn new() -> Self {
        let board = Self { admin: Server::shared().admin().at("/mcp/taskflow"), slug: unique("platform") };
        board.ok("board_create", json!({ "name": "The platform" })).await;
        board
            .ok(
                "task_create",
                json!({ "title": "Fix sign-in", "priority": "high", "assignee": "@me", "tags": ["bug"] }),
            )
            .await;
        board
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.admin.ok(tool, with(&arguments, json!({ "slug": self.slug }))).await
    }

    pub fn task_ref(&self, num: u32) -> String {
        format!("{}/{num}", self.slug)
    }

    async fn detail(&self) -> Value {
        self.ok("task_detail", json!({ "num": 1 })).await
    }
}

#[tokio::test]
async fn a_task_is_created_updated_moved_and_deleted() {
    let board = Board::new().await;
    let me = board.admin.ok("whoami", json!({})).await;
    assert_has(&me, json!({ "role": "admin", "type": "human" }));
    board
        .ok("task_update", json!({ "num": 1, "description": "It loops", "due_date": "2030-01-02T00:00:00Z" }))
        .await;
    assert_has(
        &board.ok("task_get", json!({ "num": 1 })).await["task"],
        json!({
            "ref": board.task_ref(1), "title": "Fix sign-in", "priority": "high", "assignee": me["name"],
            "tags": ["bug"], "instructions": "It loops", "dueAt": "2030-01-02T00:00:00Z",
        }),
    );
    for (transition, state) in [("start", "in_progress"), ("submit", "review"), ("approve", "done")] {
        assert_eq!(
            board.ok("task_transition", json!({ "num": 1, "transition": transition })).await["task"]["state"],
            state
        );
    }
    board.ok("task_delete", json!({ "num": 1 })).await;
    board.admin.refused("task_get", json!({ "slug": board.slug, "num": 1 }), "TASK_NOT_FOUND").await;
}

#[tokio::test]
async fn a_task_ref_stands_for_slug_and_num_in_every_tool() {
    let board = Board::new().await;
    board.ok("task_create", json!({ "title": "Related" })).await;
    let calls = [
        ("task_update", json!({ "assignee": "@me" })),
        ("task_transition", json!({ "transition": "start" })),
        ("comment_create", json!({ "body": "On it" })),
        (
            "dependency_create",
            json!({ "depends_on_board": board.slug, "depends_on_num": 2, "dep_type": "relates_to" }),
        ),
        ("attachment_create", json!({ "ref_type": "file", "reference": "a.rs", "label": "A" })),
        ("task_audit", json!({})),
        ("task_get", json!({})),
        ("task_detail", json!({})),
        ("task_delete", json!({})),
    ];
    for (tool, arguments) in calls {
        assert_says(
            &board.admin.ok(tool, with(&arguments, json!({ "task_ref": board.task_ref(1) }))).await,
            &board.task_ref(1),
        );
    }
    assert_says(&board.admin.refused("task_get", json!({ "num": 1 }), "INVALID_PARAMS").await, "slug");
}

#[tokio::test]
async fn a_states_name_is_no_transition_and_the_refusal_lists_those_that_are() {
    let board = Board::new().await;
    let by_state = json!({ "task_ref": board.task_ref(1), "transition": "in_progress" });
    let error = board.admin.refused("task_transition", by_state, "INVALID_TRANSITION").await;
    assert_eq!(each(&error["details"]["available"], "name"), ["start", "cancel"]);
    assert_says(&error["message"], "start");
}

#[tokio::test]
async fn a_board_is_renamed_emptied_and_archived_but_not_by_a_member() {
    let (board, target) = (Board::new().await, Board::new().await);
    let renamed = board.ok("board_update", json!({ "name": "Core", "description": "Shared parts" })).await;
    assert_has(
        &renamed["project"],
        json!({ "name": board.slug, "title": "Core", "description": "Shared parts" }),
    );

    let member = board.admin.agent("member").await;
    let reassign = json!({ "slug": board.slug, "target_board": target.slug });
    member.refused("board_reassign", reassign.clone(), "PERMISSION_DENIED").await;
    member.refused("board_delete", json!({ "slug": board.slug }), "PERMISSION_DENIED").await;
    assert_eq!(board.ok("board_reassign", reassign).await["moved"], 1);
    assert_eq!(board.detail().await["task"]["ref"], target.task_ref(2));
    assert_eq!(board.ok("board_delete", json!({})).await["project"]["status"], "closed");
}

#[tokio::test]
async fn a_workflow_is_given_at_creation_replaced_and_checked() {
    let board = Board { admin: Server::shared().admin().at("/mcp/taskflow"), slug: unique("ops") };
    let mut workflow = json!({
        "states": ["open", "closed"], "initial_state": "open", "terminal_states": ["closed"],
        "transitions": [{ "from": "open", "to": "closed", "name": "close" }],
    });
    board.ok("board_create", json!({ "name": "Operations", "workflow": workflow })).await;
    assert_eq!(board.ok("task_create", json!({ "title": "Page" })).await["task"]["state"], "open");

    workflow["transitions"][0]["name"] = json!("resolve");
    board.ok("workflow_set", json!({ "workflow": workflow })).await;
    assert_has(&board.ok("workflow_health", json!({})).await, json!({ "healthy": true }));
    assert_eq!(
        board.ok("task_transition", json!({ "num": 1, "transition": "resolve" })).await["task"]["status"],
        "completed"
    );
}

#[tokio::test]
async fn task_detail_holds_comments_dependencies_attachments_and_audit() {
    let (board, other) = (Board::new().await, Board::new().await);
    let comment = board.ok("comment_create", json!({ "num": 1, "body": "Frist" })).await;
    board.admin.ok("comment_update", json!({ "id": comment["comment"]["id"], "body": "First" })).await;
    let link =
        json!({ "num": 1, "depends_on_board": other.slug, "depends_on_num": 1, "dep_type": "depends_on" });
    let link = board.ok("dependency_create", link).await;
    let mut attached = Vec::new();
    for kind in ["url", "file", "git_commit", "git_branch", "git_pr"] {
        let attachment =
            json!({ "num": 1, "ref_type": kind, "reference": "https://example.com/1", "label": kind });
        attached.push(board.ok("attachment_create", attachment).await["attachment"]["id"].take());
    }
    let detail = board.detail().await;
    assert_has(
        &detail,
        json!({
            "task": { "status": "blocked" },
            "comments": [{ "body": "First" }],
            "dependencies": [{ "dependsOn": other.task_ref(1) }],
        }),
    );
    assert_eq!(each(&detail["attachments"], "type"), each(&detail["attachments"], "label"));
    assert_says(&detail["audit"], "Frist");

    board.admin.ok("dependency_delete", json!({ "id": link["dependency"]["id"] })).await;
    for id in attached {
        board.admin.ok("attachment_delete", json!({ "id": id })).await;
    }
    assert_has(
        &board.detail().await,
        json!({ "task": { "status": "queued" }, "dependencies": [], "attachments": [] }),
    );
}

#[tokio::test]
async fn the_audit_names_the_actor_and_agent_with_old_and_new_values() {
    let board = Board::new().await;
    let agent = board.admin.agent("member").await;
    agent
        .ok("task_update", json!({ "task_ref": board.task_ref(1), "priority": "low", "assignee": "@me" }))
        .await;
    agent.ok("get_next_task", json!({ "projectId": board.slug, "agentName": "builder" })).await;

    let change = json!({ "changes": { "priority": { "old": "high", "new": "low" } } });
    assert_has(
        &board.ok("task_audit", json!({ "num": 1 })).await["events"],
        json!([
            { "kind": "task_claimed", "actor": agent.name, "agentName": "builder" },
            { "kind": "task_updated", "actor": agent.name, "data": change },
            { "kind": "task_created" },
        ]),
    );
    let kinds = each(&board.ok("board_audit", json!({})).await["events"], "kind");
    assert_eq!(kinds, ["task_claimed", "task_updated", "task_created", "project_created"]);
}

#[tokio::test]
async fn task_search_spans_boards_by_keyword_assignee_state_or_priority() {
    let (one, two, word) = (Board::new().await, Board::new().await, unique("needle"));
    let agent = one.admin.agent("member").await;
    one.ok("task_create", json!({ "title": word, "priority": "critical" })).await;
    two.ok("task_create", json!({ "title": "Other", "description": word, "assignee": agent.name })).await;
    one.ok("task_transition", json!({ "num": 2, "transition": "start" })).await;
    let cases = [
        (json!({ "q": word }), vec![one.task_ref(2), two.task_ref(2)]),
        (json!({ "assignee": agent.name }), vec![two.task_ref(2)]),
        (json!({ "q": word, "state": "in_progress" }), vec![one.task_ref(2)]),
        (json!({ "q": word, "priority": "critical" }), vec![one.task_ref(2)]),
    ];
    for (filter, expected) in cases {
        assert_eq!(each(&one.admin.ok("task_search", filter).await["tasks"], "ref"), expected);
    }
}

#[tokio::test]
async fn an_admin_creates_updates_and_rotates_an_actor() {
    let (admin, name) = (Server::shared().admin().at("/mcp/taskflow"), unique("aider"));
    let made = admin.ok("actor_create", json!({ "name": name, "type": "ai_agent", "role": "member" })).await;
    admin.ok("actor_update", json!({ "name": name, "role": "read_only" })).await;
    let rotated = admin.ok("actor_rotate_key", json!({ "name": name })).await;

    let me = admin.with_key(text(&rotated["apiKey"])).ok("whoami", json!({})).await;
    assert_has(&me, json!({ "name": name, "type": "ai_agent", "role": "read_only" }));
    admin.with_key(text(&made["apiKey"])).refused("whoami", json!({}), "UNAUTHENTICATED").await;
}
