//! A tool's name and arguments, run to the end. That reaches search queries, cursors, outlines and the SQL.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use taskyard_core::catalog;

use crate::server::Server;
use crate::{Parser, examples};

pub const PARSER: Parser = Parser { seeds, check };

/// Before long a call closes a project, or deletes its tasks.
const CALLS_PER_PROJECT: usize = 50;

fn seeds() -> Vec<String> {
    let written = [
        r#"plan_task {"content": "Goal\n\n1. [ ] a\n   - b\n2. [x] c\n\n> - d\n"}"#,
        r#"list_tasks {"query": "a* \"b c\" 登录", "sort": "due", "cursor": "due.asc.1.2"}"#,
        r#"create_tasks {"tasks": [{"key": "a", "title": "a", "locks": ["b/c"]}, {"title": "b", "dependsOn": ["a", "2"]}]}"#,
        r#"import_tasks {"tasks": [{"key": "a", "title": "a", "attempts": 4294967295}, {"key": "b", "title": "b", "parent": "a"}]}"#,
        r#"complete_task {"taskId": "1", "agentName": "1", "next": true}"#,
    ];
    examples::calls().into_iter().chain(written.map(String::from)).collect()
}

fn check(input: &str) {
    static SERVER: LazyLock<Server> = LazyLock::new(Server::start);
    static CALLS: AtomicUsize = AtomicUsize::new(0);

    let Some((tool, Ok(arguments))) = input.split_once(' ').map(|(tool, json)| (tool, json.parse())) else {
        return;
    };
    // These could take the admin's key away.
    let (_, access) = catalog::AREAS.iter().find(|(area, _)| *area == "Access").unwrap();
    if catalog::find(tool).is_none() || access.iter().any(|entry| entry.spec.name == tool) {
        return;
    }
    let count = CALLS.fetch_add(1, Ordering::Relaxed);
    let project = format!("project-{}", count / CALLS_PER_PROJECT);
    if count.is_multiple_of(CALLS_PER_PROJECT) {
        assert!(SERVER.call(&project, "create_tasks", json!({ "tasks": ["a", "b", "c"] })));
        assert!(SERVER.call(&project, "create_task_type", json!({ "name": "1", "template": "{{1}}" })));
        assert!(SERVER.call(&project, "get_next_task", json!({ "agentName": "1" })));
    }
    SERVER.call(&project, tool, arguments);
}
