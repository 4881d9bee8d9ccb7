//! No operation gets a worker's own task past `peer` or `human` review, even if the worker is an admin.

use super::review::{Submitted, passing};
use crate::boards::workflows::{simple, workflow};
use crate::queue::steps::*;

const REVIEWS: [&str; 2] = ["peer", "human"];

/// Each route is a few calls, tried in order whatever they answer.
fn routes(task: &str, elsewhere: &str) -> Vec<Vec<(&'static str, Value)>> {
    let on = |tool, arguments| (tool, with(&arguments, json!({ "taskId": task })));
    let by = |name| on("transition_task", json!({ "transition": name }));
    let verify = |name| on("verify_task", passing(json!({ "agentName": name })));
    let done = || on("update_task", json!({ "status": "completed" }));
    let replace = |workflow, mapping| ("set_workflow", json!({ "workflow": workflow, "mapping": mapping }));
    let reviewed = [
        ("backlog", "start", "in_progress"),
        ("in_progress", "submit", "review"),
        ("review", "approve", "done"),
    ];
    let reviewed_and = |more: &[_]| workflow(&[&reviewed, more].concat(), &["done"]);
    let detour = reviewed_and(&[
        ("review", "aside", "shelf"),
        ("shelf", "close", "done"),
        ("backlog", "close", "done"),
    ]);
    let relabelled = with(
        &reviewed_and(&[("done", "audit", "audit")]),
        json!({
            "terminal_states": ["done", "review"],
            "kinds": { "review": "completed", "audit": "review" },
        }),
    );
    vec![
        vec![verify(""), verify("someone-else"), verify("")],
        vec![by("complete"), by("submit"), by("approve")],
        vec![by("reject"), by("cancel"), by("reopen"), done(), done()],
        vec![on("update_task", json!({ "state": "done" })), done(), done()],
        vec![
            on("update_task", json!({ "review": "none", "status": "completed" })),
            on("update_task", json!({ "review": "agent" })),
            verify("other"),
            verify("another"),
        ],
        vec![
            ("bulk_update", json!({ "action": "edit", "status": "all", "set": { "review": "none" } })),
            done(),
            done(),
        ],
        vec![("update_project", json!({ "config": { "review": "none" } })), done(), done()],
        vec![
            on("delete_task", json!({})),
            replace(simple(), json!({})),
            on("restore_task", json!({})),
            done(),
            done(),
        ],
        vec![
            ("move_tasks", json!({ "toProjectId": elsewhere, "mapping": { "review": "done" } })),
            ("move_tasks", json!({ "toProjectId": elsewhere })),
            done(),
            done(),
        ],
        vec![replace(simple(), json!({ "in_progress": "shipped", "review": "shipped" }))],
        vec![replace(reviewed_and(&[]), json!({ "in_progress": "done", "review": "done" }))],
        vec![replace(relabelled, json!({})), done(), done()],
        vec![replace(detour, json!({})), by("submit"), by("aside"), by("close")],
    ]
}

#[tokio::test]
async fn no_route_completes_the_task_while_it_runs_or_waits_for_review() {
    let elsewhere = Project::new().await;
    let admin = elsewhere.agent("admin").await;
    for (review, is_submitted) in REVIEWS.into_iter().flat_map(|review| [(review, false), (review, true)]) {
        for route in 0..routes("", "").len() {
            let project = Project::new().await;
            let (worker, task) = (
                admin.in_project(&project.name),
                project.add(json!({ "title": "Mine", "review": review })).await,
            );
            let claim = worker.claim().await;
            if is_submitted {
                worker.complete(&claim).await;
            }
            for (tool, arguments) in routes(&task, &elsewhere.name).remove(route) {
                // A misspelt call would be refused too, and prove nothing.
                assert_omits(&json!(worker.call(tool, arguments).await.err()), "Unknown");
            }
            let stored = project.task(&task).await;
            assert!(
                stored["status"] != "completed" && stored["review"] == review,
                "route {route} got past: {stored}"
            );
        }
    }
}

#[tokio::test]
async fn splitting_neither_sheds_the_review_nor_makes_the_worker_a_peer() {
    for review in REVIEWS {
        let project = Project::new().await;
        let (worker, other) = (project.agent("member").await, project.agent("member").await);
        let task = project.add(json!({ "title": "Mine", "review": review })).await;
        let split = |subtask| json!({ "taskId": task, "subtasks": [subtask] });
        worker
            .refused(
                "split_tasks",
                split(json!({ "title": "Unchecked", "review": "none" })),
                "PERMISSION_DENIED",
            )
            .await;
        worker.ok("split_tasks", split(json!("Part"))).await;
        let part = worker.claim().await;
        assert_eq!(worker.complete(&part).await["status"], "review");
        worker.refused("verify_task", passing(json!({ "taskId": task })), "DEPENDENCY_CONFLICT").await;

        worker.ok("delete_task", json!({ "taskId": ref_of(&part) })).await;
        assert_eq!(other.finish(&task).await["status"], "review");
        worker.refused("verify_task", passing(json!({ "taskId": task })), "PERMISSION_DENIED").await;
    }
}

#[tokio::test]
async fn an_earlier_attempt_rules_out_a_peer_on_any_of_its_keys() {
    let project = Project::with(json!({ "config": { "review": "peer" } })).await;
    let (first, second, task) =
        (project.agent("member").await, project.agent("member").await, project.add("Shared").await);
    first.release(&first.claim().await).await;
    second.finish(&task).await;
    let key = project.ok("create_key", json!({ "name": first.name })).await;
    project
        .with_key(text(&key["apiKey"]))
        .refused("verify_task", passing(json!({ "taskId": task })), "PERMISSION_DENIED")
        .await;
}

#[tokio::test]
async fn a_worker_cannot_change_what_is_checked_or_make_unchecked_tasks() {
    for review in REVIEWS {
        let Submitted { worker, task, .. } = Submitted::under(review).await;
        let calls = [
            ("update_task", json!({ "taskId": task, "criteria": ["Anything goes"] })),
            ("create_task", json!({ "title": "Twin", "review": "none" })),
            ("plan_task", json!({ "content": "Twin", "review": "agent" })),
            ("update_project", json!({ "config": { "review": "none" } })),
        ];
        for (tool, arguments) in calls {
            worker.refused(tool, arguments, "PERMISSION_DENIED").await;
        }
    }
}

#[tokio::test]
async fn a_worker_cannot_free_the_dependents_by_cancelling_or_deleting_its_task() {
    let Submitted { project, worker, task, .. } = Submitted::under("human").await;
    let dependent = project.add(json!({ "title": "After", "dependsOn": [task] })).await;
    worker.transition(&task, "cancel").await;
    worker.ok("delete_task", json!({ "taskId": task })).await;
    assert_eq!(project.status(&dependent).await, "blocked");
}
