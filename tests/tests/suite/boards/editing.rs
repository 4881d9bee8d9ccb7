//! Updating, deleting and commenting.

use crate::queue::steps::*;

#[tokio::test]
async fn an_update_changes_only_the_fields_given_and_empties_only_by_clear() {
    let project = Project::new().await;
    let kept = json!({ "instructions": "Kept", "criteria": ["Kept"], "batchId": "kept", "locks": ["kept"] });
    let task = project
        .add(with(
            &kept,
            json!({ "title": "Old", "tags": ["a"], "assignee": "@me", "dueAt": "2030-01-01T00:00:00Z" }),
        ))
        .await;
    project
        .ok("update_task", json!({ "taskId": task, "title": "New", "clear": ["tags", "assignee", "dueAt"] }))
        .await;
    assert_has(
        &project.task(&task).await,
        with(&kept, json!({ "title": "New", "tags": null, "assignee": null, "dueAt": null })),
    );
    assert_eq!(project.ok("list_tags", json!({})).await["tags"], json!([]));
}

#[tokio::test]
async fn of_racing_updates_that_expect_one_version_one_wins() {
    let project = Project::new().await;
    let task = project.add("Contested").await;
    let version = project.task(&task).await["version"].take();
    let updates = (0..6).map(|n| {
        project.call("update_task", json!({ "taskId": task, "title": n, "expectedVersion": version }))
    });
    let errors: Vec<_> =
        futures::future::join_all(updates).await.into_iter().filter_map(Result::err).collect();
    assert_eq!(each(&json!(errors), "code"), ["CONFLICT"; 5]);
}

#[tokio::test]
async fn racing_updates_lose_nothing() {
    let project = Project::new().await;
    let task = project.add("Shared").await;
    futures::future::join_all(
        (0..6).map(|n| project.ok("update_task", json!({ "taskId": task, "addTags": [n] }))),
    )
    .await;
    assert_eq!(items(&project.task(&task).await["tags"]).len(), 6);
}

#[tokio::test]
async fn a_held_task_waits_and_counts_as_pending() {
    let project = Project::new().await;
    let task = project.add("Not yet").await;
    assert_eq!(
        project.ok("update_task", json!({ "taskId": task, "hold": true })).await["task"]["status"],
        "waiting"
    );
    assert_eq!(project.listed(json!({ "status": "pending" })).await, [&*task]);
    project.idle().await;
    project.ok("update_task", json!({ "taskId": task, "hold": false })).await;
    assert_eq!(ref_of(&project.claim().await), task);
}

#[tokio::test]
async fn a_deleted_task_leaves_lists_and_the_queue_until_it_is_restored_and_its_ref_is_not_reused() {
    let project = Project::new().await;
    let task = project.add(json!({ "title": "Findable", "tags": ["gone"] })).await;
    project.ok("add_comment", json!({ "taskId": task, "body": "Still here" })).await;
    let claim = project.claim().await;
    project.ok("delete_task", json!({ "taskId": task })).await;

    project.refused("complete_task", json!({ "leaseId": claim["leaseId"] }), "LEASE_LOST").await;
    project.idle().await;
    let filters =
        [json!({ "status": "queued" }), json!({ "query": "findable" }), json!({ "tags": ["gone"] })];
    for filter in &filters {
        assert!(project.listed(filter.clone()).await.is_empty());
    }
    assert_ne!(project.add(json!({ "title": "Next", "hold": true })).await, task);

    project.ok("restore_task", json!({ "taskId": task })).await;
    for filter in filters {
        assert_eq!(project.listed(filter).await, [&*task]);
    }
    assert_says(&project.claim().await, "Still here");
}

#[tokio::test]
async fn only_its_author_or_an_admin_edits_a_comment_and_the_audit_keeps_the_old_text() {
    let project = Project::new().await;
    let (task, author, other) =
        (project.add("Discussed").await, project.agent("worker").await, project.agent("member").await);
    let id =
        author.ok("add_comment", json!({ "taskId": task, "body": "First" })).await["comment"]["id"].take();
    other.refused("update_comment", json!({ "commentId": id, "body": "Forged" }), "PERMISSION_DENIED").await;
    author.ok("update_comment", json!({ "commentId": id, "body": "Second" })).await;
    project.ok("update_comment", json!({ "commentId": id, "body": "Third" })).await;

    let detail = project.ok("get_task", json!({ "taskId": task, "include": ["comments", "audit"] })).await;
    assert_has(&detail["comments"], json!([{ "author": author.name, "body": "Third" }]));
    assert_eq!(detail["audit"][1]["data"]["changes"]["body"], json!({ "old": "First", "new": "Second" }));
}

#[tokio::test]
async fn me_as_a_filter_matches_a_person_and_their_agents() {
    let project = Project::new().await;
    let person = Actor::new(&project, json!({ "name": unique("ana"), "type": "human" })).await;
    let agent = Actor::new(&project, json!({ "name": format!("{}/bot", person.name) })).await;
    let mine = json!({ "title": "Mine", "assignee": "@me" });
    let tasks = [person.add(mine.clone()).await, agent.add(mine.clone()).await, project.add(mine).await];
    assert_eq!(person.listed(json!({ "assignedTo": "@me" })).await, tasks[..2]);
    assert_says(
        &project
            .refused("create_task", json!({ "title": "A", "assignee": "nobody" }), "INVALID_PARAMS")
            .await,
        "nobody",
    );
}

#[tokio::test]
async fn a_required_argument_that_is_empty_is_refused_by_name() {
    let project = Project::new().await;
    let task = project.add("Untouched").await;
    let calls = [
        ("add_comment", "body", json!({ "taskId": task, "body": "" })),
        ("ask_question", "question", json!({ "taskId": task, "question": "" })),
        ("add_attachment", "reference", json!({ "taskId": task, "type": "url", "reference": "" })),
        ("create_tasks", "tasks", json!({ "tasks": [] })),
        ("research_mode", "topic", json!({ "topic": " " })),
    ];
    for (tool, name, arguments) in calls {
        assert_says(&project.refused(tool, arguments, "INVALID_PARAMS").await["message"], name);
    }
}

#[tokio::test]
async fn a_template_is_refused_if_it_has_too_many_variables_or_one_that_a_task_lacks() {
    let project = Project::new().await;
    project.ok("create_task_type", json!({ "name": "scan", "template": "Scan {{target}}" })).await;
    let crowded: String = (0..=1000).map(|number| format!("{{{{v{number}}}}}")).collect();
    project.refused("create_task_type", json!({ "name": "wide", "template": crowded }), "TOO_LARGE").await;
    project.refused("update_task_type", json!({ "typeId": "scan", "template": crowded }), "TOO_LARGE").await;

    let task = project.add(json!({ "typeId": "scan", "variables": { "target": "a", "depth": null } })).await;
    let deeper = json!({ "typeId": "scan", "template": "Scan {{target}} to {{depth}}" });
    assert_says(&project.refused("update_task_type", deeper, "INVALID_PARAMS").await, &task);
}
