//! Defining, checking and replacing a workflow.

use crate::queue::steps::*;

/// A workflow from `(from, name, to)` steps. Its states are in order of mention, the first initial.
pub fn workflow(steps: &[(&str, &str, &str)], terminal: &[&str]) -> Value {
    let mut states = Vec::new();
    for state in steps.iter().flat_map(|(from, _, to)| [from, to]) {
        if !states.contains(state) {
            states.push(*state);
        }
    }
    let transitions: Vec<_> =
        steps.iter().map(|(from, name, to)| json!({ "from": from, "name": name, "to": to })).collect();
    json!({
        "states": states,
        "initial_state": states[0],
        "terminal_states": terminal,
        "transitions": transitions,
    })
}

pub fn simple() -> Value {
    workflow(&[("todo", "begin", "doing"), ("doing", "ship", "shipped")], &["shipped"])
}

#[tokio::test]
async fn the_default_workflow_takes_a_task_through_every_status() {
    let project = Project::new().await;
    let task = project.add("Round trip").await;
    let steps = [
        ("start", "in_progress", "running"),
        ("submit", "review", "review"),
        ("reject", "backlog", "queued"),
        ("start", "in_progress", "running"),
        ("complete", "done", "completed"),
        ("reopen", "backlog", "queued"),
        ("cancel", "cancelled", "cancelled"),
        ("reopen", "backlog", "queued"),
    ];
    for (name, state, status) in steps {
        assert_has(&project.transition(&task, name).await, json!({ "state": state, "status": status }));
    }
}

#[tokio::test]
async fn a_transitions_comment_is_kept_only_if_the_move_is() {
    let project = Project::new().await;
    let task = project.add("Explained").await;
    let moving = |name| json!({ "taskId": task, "transition": name, "comment": name });
    project.refused("transition_task", moving("approve"), "INVALID_TRANSITION").await;
    project.ok("transition_task", moving("cancel")).await;
    assert_has(
        &project.ok("list_comments", json!({ "taskId": task })).await["comments"],
        json!([{ "body": "cancel" }]),
    );
}

#[tokio::test]
async fn kinds_that_are_left_out_are_inferred_and_shown() {
    let steps = [
        ("new", "skip", "review"),
        ("new", "go", "active"),
        ("new", "park", "icebox"),
        ("active", "drop", "wontfix"),
        ("review", "ok", "closed"),
    ];
    let cases = [
        (simple(), json!({ "todo": "queued", "doing": "running", "shipped": "completed" })),
        (
            workflow(&steps, &["wontfix", "closed"]),
            json!({
                "new": "queued",
                "active": "running",
                "icebox": "waiting",
                "review": "review",
                "wontfix": "cancelled",
                "closed": "completed",
            }),
        ),
    ];
    for (workflow, kinds) in cases {
        let project = Project::with(json!({ "workflow": workflow })).await;
        assert_eq!(project.ok("get_workflow", json!({})).await["workflow"]["kinds"], kinds);
    }
}

#[tokio::test]
async fn from_all_and_to_all_add_transitions() {
    let wildcards = json!({
        "from_all": [{ "to": "shipped", "name": "close" }],
        "to_all": [{ "from": "shipped", "name": "revive" }],
    });
    let project = Project::with(json!({ "workflow": with(&simple(), wildcards) })).await;
    let task = project.add("Anywhere").await;
    assert_eq!(project.transition(&task, "close").await["state"], "shipped");
    let revive = json!({ "taskId": task, "transition": "revive" });
    assert_says(&project.refused("transition_task", revive.clone(), "INVALID_TRANSITION").await, "todo");
    assert_eq!(
        project.ok("transition_task", with(&revive, json!({ "state": "todo" }))).await["task"]["status"],
        "queued"
    );
}

#[tokio::test]
async fn an_invalid_workflow_is_refused_by_its_fault() {
    let project = Project::new().await;
    let faults = [
        (json!({ "initial_state": "limbo" }), "limbo"),
        (json!({ "terminal_states": ["limbo"] }), "limbo"),
        (json!({ "terminal_states": [] }), "terminal_states"),
        (json!({ "terminal_states": vec!["shipped"; 51] }), "at most 50"),
        (json!({ "transitions": [{ "from": "todo", "to": "limbo", "name": "go" }] }), "limbo"),
        (json!({ "states": ["todo", "doing", "Doing", "shipped"] }), "twice"),
        (json!({ "kinds": { "doing": "completed" } }), "doing"),
    ];
    for (fault, named) in faults {
        assert_says(
            &project
                .refused("set_workflow", json!({ "workflow": with(&simple(), fault) }), "INVALID_PARAMS")
                .await,
            named,
        );
    }
    assert_eq!(project.ok("get_workflow", json!({})).await["workflow"]["initial_state"], "backlog");
}

#[tokio::test]
async fn the_health_check_finds_orphans_and_dead_ends() {
    let project = Project::new().await;
    project.add("Stranded").await;
    let trap = workflow(
        &[("todo", "begin", "doing"), ("doing", "stall", "limbo"), ("doing", "ship", "done")],
        &["done"],
    );
    let health = project.ok("check_workflow", json!({ "workflow": trap })).await;
    assert_has(&health, json!({ "healthy": false, "orphans": { "backlog": 1 }, "deadEnds": ["limbo"] }));

    let respelt = json!({ "workflow": workflow(&[("Backlog", "close", "done")], &["done"]) });
    assert_eq!(project.ok("check_workflow", respelt.clone()).await["healthy"], true);
    project.ok("set_workflow", respelt).await;
}

#[tokio::test]
async fn replacing_a_workflow_reports_orphans_or_follows_a_mapping_and_keeps_leases() {
    let project = Project::new().await;
    queue_tasks(&project, 4, plain_task).await;
    let (first, second) = (project.claim().await, project.claim().await);
    let error =
        project.err("set_workflow", json!({ "workflow": simple(), "mapping": { "backlog": "todo" } })).await;
    assert_eq!(error["details"]["orphans"], json!({ "in_progress": 2 }));

    project
        .ok(
            "set_workflow",
            json!({ "workflow": simple(), "mapping": { "backlog": "todo", "in_progress": "doing" } }),
        )
        .await;
    assert_eq!(project.complete(&first).await["state"], "shipped");
    assert_eq!(project.release(&second).await["state"], "todo");
    assert_eq!(project.claim().await["task"]["state"], "doing");
    assert_eq!(
        project.ok("get_project_stats", json!({})).await["states"],
        json!({ "todo": 2, "doing": 1, "shipped": 1 })
    );
}

#[tokio::test]
async fn a_task_deleted_under_an_old_workflow_is_restored_into_the_new_one() {
    let project = Project::new().await;
    let task = project.add("Asleep").await;
    project.ok("delete_task", json!({ "taskId": task })).await;
    project.ok("set_workflow", json!({ "workflow": simple() })).await;
    project.ok("restore_task", json!({ "taskId": task })).await;
    assert_eq!(project.finish(&task).await["state"], "shipped");
}

#[tokio::test]
async fn a_kanban_board_is_told_which_kinds_to_give() {
    let steps = [
        ("Backlog", "pick", "Ready"),
        ("Ready", "start", "In Progress"),
        ("In Progress", "submit", "In Review"),
        ("In Review", "accept", "Done"),
    ];
    let (project, kanban) = (Project::new().await, workflow(&steps, &["Done"]));
    let set = project.ok("set_workflow", json!({ "workflow": kanban })).await;
    assert_eq!(set["workflow"]["kinds"]["In Review"], "review");
    assert_says(&set["doubts"], "In Progress is of the kind waiting");
    assert_eq!(project.ok("check_workflow", json!({})).await["doubts"], set["doubts"]);

    let kinds = json!({ "kinds": { "Backlog": "waiting", "Ready": "queued", "In Progress": "running" } });
    let set = project.ok("set_workflow", json!({ "workflow": with(&kanban, kinds) })).await;
    assert_has(&set, json!({ "doubts": null }));
    let task = project.add("Card").await;
    project.transition(&task, "pick").await;
    assert_eq!(project.complete(&project.claim().await).await["state"], "In Review");
}

#[tokio::test]
async fn a_restored_task_whose_review_has_no_column_says_so() {
    let project = Project::new().await;
    let task = project.add(json!({ "title": "Checked", "review": "human" })).await;
    project.ok("delete_task", json!({ "taskId": task })).await;
    project.ok("set_workflow", json!({ "workflow": simple() })).await;
    project.ok("restore_task", json!({ "taskId": task })).await;
    let report = json!({ "leaseId": project.claim().await["leaseId"] });
    assert_says(&project.err("complete_task", report).await, "needs a state of the kind review");
}
