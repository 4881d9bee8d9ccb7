//! What each URL lists.

use super::wire::*;
use crate::queue::steps::*;

async fn names(client: &Client) -> Vec<String> {
    each(&tools(client).await, "name")
}

#[tokio::test]
async fn the_everyday_lists_keep_to_their_token_budgets() {
    for (path, most_tools, most_tokens) in [("/mcp", 32, 6000), ("/mcp/worker", 9, 1500)] {
        let tools = tools(&Server::shared().admin().at(path)).await;
        let count = Script::new("tests/interop/count-tokens.js").arg(tools.to_string()).run().await;
        let (tools, tokens) = (items(&tools).len(), count.trim().parse::<usize>().unwrap());
        println!("{path}: {tools} tools, {tokens} tokens");
        assert!(tools <= most_tools && tokens <= most_tokens, "{path} has {tools} tools in {tokens} tokens");
    }
}

#[tokio::test]
async fn each_url_lists_the_tools_that_its_users_expect() {
    let lists = [
        (
            "/mcp/worker",
            "get_next_task complete_task fail_task release_task extend_task_lease verify_task ask_question
             add_comment get_task",
        ),
        (
            "/mcp/taskdriver",
            "create_project list_projects get_project update_project create_task_type list_task_types
             create_task list_tasks get_task get_next_task peek_next_task list_active_agents complete_task fail_task
             get_project_stats health_check extend_task_lease get_lease_stats cleanup_expired_leases",
        ),
        (
            "/mcp/taskflow",
            "task_create task_update task_transition task_delete task_get task_detail task_search board_create
             board_update board_delete board_reassign workflow_set workflow_health comment_create comment_update
             dependency_create dependency_delete attachment_create attachment_delete task_audit board_audit
             actor_create actor_rotate_key actor_update webhook_create webhook_update webhook_delete whoami",
        ),
        (
            "/mcp/shrimp",
            "plan_task execute_task list_tasks split_tasks init_project_rules research_mode
             update_task delete_task verify_task",
        ),
    ];
    for (path, expected) in lists {
        let listed = names(&Server::shared().admin().at(path)).await;
        let missing: Vec<_> =
            expected.split_whitespace().filter(|name| !listed.iter().any(|tool| tool == name)).collect();
        assert!(missing.is_empty(), "{path} lacks {missing:?}");
    }
}

#[tokio::test]
async fn a_url_narrows_only_the_list() {
    let project = Project::new().await;
    let worker_url = project.at("/mcp/worker");
    assert!(!names(&worker_url).await.contains(&"create_task".into()));
    assert_eq!(worker_url.add("Unlisted").await, format!("{}/1", project.name));
}

#[tokio::test]
async fn a_caller_is_shown_exactly_what_its_role_may_call() {
    let project = Project::new().await;
    let everything = names(&project).await;
    for (role, most, too_much) in [
        ("read_only", "list_tasks", "get_next_task"),
        ("worker", "verify_task", "create_task"),
        ("member", "set_workflow", "create_actor"),
    ] {
        let caller = project.agent(role).await;
        let shown = names(&caller).await;
        assert!(shown.contains(&most.into()) && !shown.contains(&too_much.into()), "{role}: {shown:?}");
        for tool in &everything {
            // Permission is checked first, so an unknown argument keeps every call from doing anything.
            let code = if shown.contains(tool) { "INVALID_PARAMS" } else { "PERMISSION_DENIED" };
            caller.refused(tool, json!({ "noSuchArgument": 1 }), code).await;
        }
    }
}
