//! Every operation and every page, each aimed at the part of the store where it has most to do.

use std::sync::atomic::{AtomicUsize, Ordering};

use taskyard_tests::{Value, json};

use super::store::{CHAIN_START, HUB, PARENT, PROJECT, Store};
use super::visitor::Visitor;

pub async fn operations(visitor: &mut Visitor, store: &Store) {
    static TOURS: AtomicUsize = AtomicUsize::new(0);
    let name = format!("tour-{}", TOURS.fetch_add(1, Ordering::Relaxed));
    reads(visitor, store).await;
    queue(visitor).await;
    edits(visitor, store, &name).await;
    planning(visitor, &name).await;
    administration(visitor, store, &name).await;
}

pub async fn pages(visitor: &mut Visitor, store: &Store) {
    let server = ["connect", "inbox", "agents", "projects", "search?query=landmark", "search?query=module"];
    let settings = ["people", "keys", "clients", "webhooks"].map(|tab| format!("settings/{tab}"));
    let project = ["", "?query=module", "?tag=area-3", "?assignee=@me", "/list", "/graph", "/insights", "/settings"]
        .map(|view| format!("projects/{PROJECT}{view}"));
    for path in server.map(String::from).iter().chain(&settings).chain(&project) {
        visitor.page(path, &format!("/{path}")).await;
    }
    for (label, task) in landmarks(store) {
        visitor.page(&format!("the page of {label}"), &format!("/tasks/{task}")).await;
    }
}

fn landmarks(store: &Store) -> [(&str, &str); 4] {
    [("a hub", HUB), ("a parent", PARENT), ("a chain's end", &store.chain_end), ("a long task", &store.long_task)]
}

async fn reads(visitor: &mut Visitor, store: &Store) {
    let plain = "whoami health_check get_server_stats list_projects get_project get_project_stats \
        get_project_detail list_task_types get_board list_tasks list_tags peek_next_task list_active_agents \
        get_lease_stats get_workflow check_workflow get_dependency_graph list_research list_questions list_events \
        list_actors list_keys list_grants list_clients list_webhooks export_project export_tasks";
    for name in plain.split(' ') {
        visitor.call(name, json!({})).await;
    }
    for (label, arguments) in [
        ("get_project_stats by day", json!({ "days": 30 })),
        ("list_tasks by priority", json!({ "sort": "priority" })),
        ("list_tasks by last change", json!({ "sort": "updated" })),
        ("list_tasks by due date", json!({ "sort": "due" })),
        ("list_tasks at a large offset", json!({ "offset": store.size / 2 })),
        ("list_tasks with a rare word", json!({ "query": "landmark" })),
        ("list_tasks with a common word", json!({ "query": "module" })),
        ("list_tasks with a tag", json!({ "tags": "area-3" })),
        ("list_tasks of a batch", json!({ "batchId": "batch-0" })),
        ("list_tasks of a parent", json!({ "parentId": PARENT })),
        ("list_tasks of an assignee", json!({ "assignedTo": "@me" })),
        ("list_tasks of an agent", json!({ "assignedTo": "tourist" })),
        ("list_tasks that are due", json!({ "dueBefore": "2040-06-01T00:00:00Z" })),
        ("list_tasks that are parked", json!({ "status": "parked" })),
        ("list_events of a kind", json!({ "kind": "workflow_set" })),
        ("list_events of an actor", json!({ "actor": "member-0" })),
        ("list_events of a hub", json!({ "taskId": HUB })),
        ("list_comments", json!({ "taskId": HUB })),
        ("list_dependencies", json!({ "taskId": HUB })),
        ("list_attachments", json!({ "taskId": HUB })),
        ("get_task of a hub", json!({ "taskId": HUB })),
        ("get_task of a parent", json!({ "taskId": PARENT })),
        ("get_task of a chain's end", json!({ "taskId": store.chain_end })),
        ("get_task that is long", json!({ "taskId": store.long_task })),
    ] {
        visitor.call(label, arguments).await;
    }
}

async fn queue(visitor: &mut Visitor) {
    let lease = |claim: &Value| json!({ "leaseId": claim["leaseId"] });
    let first = visitor.call("get_next_task", json!({ "agentName": "tourist" })).await;
    visitor.call("extend_task_lease", lease(&first)).await;
    visitor.call("create_lease_token", lease(&first)).await;
    let second = visitor.call("complete_task", json!({ "leaseId": first["leaseId"], "next": true })).await;
    visitor.call("release_task", lease(&second["next"])).await;
    visitor.refused("get_next_task that nothing suits", json!({ "tags": "absent" })).await;

    let task = visitor.call("create_task", json!({ "title": "Last in line", "priority": "none", "tags": "rare" })).await;
    let claim = visitor.call("get_next_task with a rare tag", json!({ "tags": "rare" })).await;
    visitor.call("fail_task", json!({ "leaseId": claim["leaseId"], "error": "No", "canRetry": false })).await;
    let task = json!({ "taskId": task["task"]["ref"] });
    visitor.call("retry_task", task.clone()).await;
    let claim = visitor.call("execute_task by name", json!({ "taskName": "Last in line" })).await;
    visitor.call("ask_question", json!({ "leaseId": claim["leaseId"], "question": "Which one?" })).await;
    visitor.call("answer_question", json!({ "taskId": task["taskId"], "answer": "The first." })).await;
    visitor.call("execute_task", task.clone()).await;
    let criteria = [json!({ "criterion": "It works", "evidence": "The tests pass.", "passed": true })];
    visitor.call("verify_task", json!({ "taskId": task["taskId"], "criteria": criteria })).await;
    visitor.call("cleanup_expired_leases", json!({})).await;
}

async fn edits(visitor: &mut Visitor, store: &Store, name: &str) {
    let tasks = vec![json!({ "title": "Made on a tour", "batchId": name }); 10];
    let made = visitor.call("create_tasks", json!({ "tasks": tasks })).await;
    let [task, other] = [0, 1].map(|index| &made["tasks"][index]["ref"]);
    for (label, link) in [
        ("add_dependency on a chain's end", json!({ "taskId": task, "dependsOn": store.chain_end })),
        ("add_dependency to a chain's start", json!({ "taskId": CHAIN_START, "dependsOn": task })),
    ] {
        let made = visitor.call(label, link).await;
        visitor.call("remove_dependency", json!({ "dependencyId": made["dependency"]["id"] })).await;
    }
    visitor.call("update_task", json!({ "taskId": HUB, "title": format!("A landmark of {name}") })).await;
    visitor.call("create_task in a parent", json!({ "title": "A part", "parentId": PARENT, "hold": true })).await;
    let comment = visitor.call("add_comment", json!({ "taskId": HUB, "body": "Seen." })).await;
    visitor.call("update_comment", json!({ "commentId": comment["comment"]["id"], "body": "Read." })).await;
    let branch = json!({ "taskId": HUB, "type": "git_branch", "reference": name });
    let attachment = visitor.call("add_attachment", branch).await;
    visitor.call("remove_attachment", json!({ "attachmentId": attachment["attachment"]["id"] })).await;
    visitor.call("transition_task", json!({ "taskId": task, "transition": "cancel" })).await;
    visitor.call("delete_task", json!({ "taskId": other })).await;
    visitor.call("restore_task", json!({ "taskId": other })).await;
    visitor.call("bulk_update", json!({ "action": "edit", "batchId": name, "set": { "priority": "low" } })).await;

    visitor.call("create_project", json!({ "name": name })).await;
    visitor.call("move_tasks", json!({ "toProjectId": name, "taskIds": [other] })).await;
    visitor.call("update_project", json!({ "description": name })).await;
    let workflow = visitor.call("get_workflow", json!({})).await;
    visitor.call("set_workflow", json!({ "workflow": workflow["workflow"] })).await;
    visitor.call("create_task_type", json!({ "name": name, "template": "Read {{file}}." })).await;
    visitor.call("update_task_type", json!({ "typeId": name, "template": "Review {{file}}." })).await;
    let records = [json!({ "key": name, "title": "Imported" })];
    visitor.call("import_tasks", json!({ "tasks": records, "willLink": true })).await;
    let links = [json!({ "key": name, "links": [] })];
    visitor.call("link_imported_tasks", json!({ "tasks": links })).await;
}

async fn planning(visitor: &mut Visitor, name: &str) {
    let plan = visitor.call("plan_task", json!({ "content": "Review the defects in every module" })).await;
    let parts = [json!({ "title": "First part" }), json!({ "title": "Second part" })];
    visitor.call("split_tasks", json!({ "taskId": plan["ref"], "subtasks": parts })).await;
    visitor.call("init_project_rules", json!({ "language": name })).await;
    visitor.call("research_mode", json!({ "topic": name, "findings": [{ "summary": "It works." }] })).await;
}

async fn administration(visitor: &mut Visitor, store: &Store, name: &str) {
    let actor = json!({ "name": name });
    visitor.call("create_actor", json!({ "name": name, "type": "human" })).await;
    visitor.call("get_actor", actor.clone()).await;
    visitor.call("update_actor", json!({ "name": name, "role": "worker" })).await;
    visitor.call("create_sign_in_link", actor.clone()).await;
    let key = visitor.call("create_key", actor).await;
    visitor.call("update_key", json!({ "keyId": key["key"]["id"], "role": "read_only" })).await;
    let key = visitor.call("rotate_key", json!({ "keyId": key["key"]["id"] })).await;
    visitor.call("revoke_key", json!({ "keyId": key["key"]["id"] })).await;

    let own_address = store.client.server.url("/healthz");
    visitor.call("create_client", json!({ "name": name, "clientId": name, "redirectUris": [own_address] })).await;
    visitor.call("delete_client", json!({ "clientId": name })).await;
    let made = visitor.call("create_webhook", json!({ "url": own_address, "events": ["actor_updated"] })).await;
    let webhook = json!({ "id": made["webhook"]["id"] });
    visitor.call("get_webhook", webhook.clone()).await;
    visitor.call("update_webhook", json!({ "id": webhook["id"], "active": false })).await;
    visitor.call("list_deliveries", webhook.clone()).await;
    visitor.call("delete_webhook", webhook).await;

    // These need a browser's consent or a delivery, so only their look-up is timed.
    visitor.refused("update_grant that is absent", json!({ "grantId": 999_999, "role": "worker" })).await;
    visitor.refused("revoke_grant that is absent", json!({ "grantId": 999_999 })).await;
    visitor.refused("resend_delivery that is absent", json!({ "id": 999_999 })).await;
}
