//! Which task a claim gets.

use std::collections::BTreeSet;

use super::steps::*;

#[tokio::test]
async fn a_claim_takes_the_highest_priority_then_the_longest_queued() {
    let project = Project::new().await;
    let priorities =
        [json!("none"), json!("low"), json!(null), json!(3), json!("medium"), json!("critical"), json!(4)];
    let tasks =
        queue_tasks(&project, 7, |n| json!({ "title": "Work", "priority": priorities[n], "tags": [n % 2] }))
            .await;
    for position in [5, 6, 3, 2, 4, 1, 0] {
        assert_eq!(ref_of(&project.claim().await), tasks[position]);
    }
}

#[tokio::test]
async fn a_claim_keeps_to_its_filters() {
    let project = Project::new().await;
    project.ok("create_task_type", json!({ "name": "scan" })).await;
    project.add(json!({ "title": "Half the tags", "tags": ["rust"], "priority": "critical" })).await;
    for filter in
        [json!({ "tags": ["rust", "db"] }), json!({ "typeId": "scan" }), json!({ "batchId": "nightly" })]
    {
        let wanted = project.add(with(&filter, json!({ "title": "Wanted" }))).await;
        assert_eq!(project.ok("peek_next_task", filter.clone()).await["available"], 1);
        assert_eq!(ref_of(&project.ok("get_next_task", filter.clone()).await), wanted);
        project.refused("get_next_task", filter, "NO_TASKS_AVAILABLE").await;
    }
}

#[tokio::test]
async fn an_assigned_task_goes_only_to_its_assignee() {
    let project = Project::new().await;
    let (mine, other) = (project.agent("worker").await, project.agent("worker").await);
    let task = project.add(json!({ "title": "Yours", "assignee": mine.name })).await;
    other.idle().await;
    assert_says(&other.err("execute_task", json!({ "taskId": task })).await, &mine.name);
    assert_eq!(ref_of(&mine.claim().await), task);
}

#[tokio::test]
async fn by_id_an_agent_can_take_a_held_task_or_its_owners() {
    let project = Project::new().await;
    let owner = Actor::new(&project, json!({ "name": unique("ana"), "type": "human" })).await;
    let agent = Actor::new(&project, json!({ "name": format!("{}/bot", owner.name) })).await;
    let held = project.add(json!({ "title": "Held", "hold": true })).await;
    let owned = owner.add(json!({ "title": "Owned", "assignee": "@me" })).await;
    agent.idle().await;
    for task in [held, owned] {
        assert_eq!(agent.finish(&task).await["status"], "completed");
    }
}

#[tokio::test]
async fn parallel_claims_on_one_key_each_get_their_own_task_and_name() {
    let project = Project::new().await;
    queue_tasks(&project, 12, plain_task).await;
    let claims = futures::future::join_all((0..12).map(|_| project.claim())).await;
    for field in ["/task/ref", "/agentName", "/leaseId"] {
        let distinct: BTreeSet<_> = claims.iter().map(|claim| text(claim.pointer(field).unwrap())).collect();
        assert_eq!(distinct.len(), 12, "{field}");
    }
}

#[tokio::test]
async fn the_same_name_resumes_its_lease_but_not_under_another_actor() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 2, plain_task).await;
    let named = json!({ "agentName": "builder" });
    let first = project.ok("get_next_task", named.clone()).await;
    assert_has(&first, json!({ "resumed": null }));

    let again = project.ok("get_next_task", named.clone()).await;
    assert_has(&again, json!({ "resumed": true, "leaseId": first["leaseId"], "task": { "ref": tasks[0] } }));
    assert_eq!(project.task(&tasks[0]).await["attempts"], 1);
    let namesake = project.agent("worker").await.ok("get_next_task", named).await;
    assert_has(&namesake, json!({ "resumed": null, "task": { "ref": tasks[1] } }));
}

#[tokio::test]
async fn a_lease_id_is_shown_only_to_its_holder() {
    let project = Project::new().await;
    let task = project.add("Secret").await;
    let claim = project.agent("worker").await.claim().await;
    let views = [
        ("get_task", json!({ "taskId": task, "include": ["all"] })),
        ("list_tasks", json!({ "fields": ["lease"] })),
        ("list_active_agents", json!({})),
        ("list_events", json!({})),
        ("whoami", json!({})),
    ];
    for (tool, arguments) in views {
        assert_omits(&project.ok(tool, arguments).await, text(&claim["leaseId"]));
    }
}

#[tokio::test]
async fn an_empty_queue_says_why() {
    let project = Project::new().await;
    let running = project.add(json!({ "title": "Running", "locks": ["src"] })).await;
    project.claim().await;
    let tasks = json!([
        { "title": "Blocked", "dependsOn": [running] },
        { "title": "Later", "notBefore": "2999-01-01T00:00:00Z" },
        { "title": "Held", "hold": true },
        { "title": "Locked out", "locks": ["src/lib.rs"] },
    ]);
    project.ok("create_tasks", json!({ "tasks": tasks })).await;
    for tool in ["get_next_task", "peek_next_task"] {
        let error = project.refused(tool, json!({}), "NO_TASKS_AVAILABLE").await;
        assert_has(&error["details"], json!({ "running": 1, "blocked": 2, "waiting": 1, "lockedOut": 1 }));
    }
}

#[tokio::test]
async fn a_task_is_claimed_once_its_not_before_has_passed() {
    let (server, project) = on_a_clock(json!({})).await;
    let task = project
        .add(json!({ "title": "Later", "notBefore": server.app.ports.clock.now() + minutes(60) }))
        .await;
    assert_eq!(project.status(&task).await, "blocked");
    server.advance(minutes(59));
    project.idle().await;
    server.advance(minutes(2));
    assert_eq!(ref_of(&project.claim().await), task);
}
