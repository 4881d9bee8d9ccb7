//! What a call costs the Worker in requests to its database, counted in front of a real one.

use taskyard_tests::*;

use crate::hosts::waiting::Observed;

impl Observed {
    /// Calls with a key that the Worker has never seen, so that authentication is counted too.
    async fn cost(&self, tool: &str, arguments: Value) -> (usize, Value) {
        let key = self.project.ok("create_key", json!({ "name": "bot" })).await;
        let agent = self.project.with_key(key["apiKey"].as_str().unwrap());
        self.link.take_requests();
        let result = agent.ok(tool, arguments).await;
        (self.link.take_requests().iter().filter(|body| !is_webhook_pump(body)).count(), result)
    }
}

/// It runs after a reply has left, so it delays no call.
fn is_webhook_pump(request: &str) -> bool {
    request.contains("FROM webhooks")
}

async fn with_tasks() -> Observed {
    let observed = Observed::start(Host::Worker).await;
    queue_tasks(&observed.project, 50, plain_task).await;
    // Made last, so that the tasks are no news to it: delivering notifications is a round trip of its own.
    observed.project.ok("create_actor", json!({ "name": "bot", "type": "ai_agent", "role": "member" })).await;
    observed
}

#[tokio::test]
async fn a_claim_or_a_report_costs_at_most_two() {
    let worker = with_tasks().await;
    for (report, mut arguments) in [
        ("complete_task", json!({ "result": "done" })),
        ("complete_task", json!({ "next": true })),
        ("fail_task", json!({ "error": "no" })),
        ("release_task", json!({})),
        ("extend_task_lease", json!({})),
    ] {
        let (cost, claim) = worker.cost("get_next_task", json!({})).await;
        assert!((1..=2).contains(&cost), "get_next_task: {cost}");
        arguments["leaseId"] = claim["leaseId"].clone();
        let (cost, _) = worker.cost(report, arguments).await;
        assert!((1..=2).contains(&cost), "{report}: {cost}");
    }
}

#[tokio::test]
async fn another_everyday_call_costs_at_most_three() {
    let worker = with_tasks().await;
    let task = |number: u32| format!("{}/{number}", worker.project.name);
    for (tool, arguments) in [
        ("create_task", json!({ "title": "One more" })),
        (
            "create_tasks",
            json!({ "tasks": [{ "title": "A", "key": "a" }, { "title": "B", "dependsOn": ["a"] }] }),
        ),
        ("get_task", json!({ "taskId": task(1) })),
        ("update_task", json!({ "taskId": task(1), "priority": "high" })),
        ("transition_task", json!({ "taskId": task(2), "transition": "cancel" })),
        ("delete_task", json!({ "taskId": task(3) })),
        ("list_tasks", json!({ "query": "task" })),
        ("get_project_stats", json!({})),
        ("peek_next_task", json!({})),
    ] {
        let (cost, _) = worker.cost(tool, arguments).await;
        assert!((1..=3).contains(&cost), "{tool}: {cost}");
    }
}

#[tokio::test]
async fn a_wait_on_a_busy_server_ends_within_the_free_plans_subrequests() {
    let worker = Observed::start(Host::Worker).await;
    let claim = worker.waiting_claim().await;
    let mut made_by_others = 0;
    while !claim.is_finished() {
        worker.project.ok("create_task", json!({ "title": "Not for the waiter", "hold": true })).await;
        made_by_others += 1;
    }
    assert_eq!(claim.await.unwrap().unwrap_err()["code"], "NO_TASKS_AVAILABLE");
    let by_waiter = worker.link.take_requests().iter().filter(|body| body.contains("the-waiter")).count();
    assert!(by_waiter < 48, "{by_waiter} looks during {made_by_others} changes");
}
