//! TaskDriver's documented calls and workflows, with real ids.

use super::steps::*;

const AGENT: &str = "security-analysis-agent";

struct Audit {
    client: Client,
    project: Value,
    task_type: Value,
    task: Value,
}

impl Audit {
    async fn set_up() -> Self {
        let client = Server::shared().admin().at("/mcp/taskdriver");
        let project = json!({
            "name": unique("ai-code-analysis-"),
            "description": "Code analysis",
            "instructions": "Read the guidelines first.",
            "config": {
                "defaultMaxRetries": 3,
                "defaultLeaseDurationMinutes": 15,
                "reaperIntervalMinutes": 5,
            },
        });
        let project = client.ok("create_project", project).await["project"].take();
        let task_type = json!({
            "projectId": project["id"],
            "name": "code-security-analysis",
            "template": "Analyze {{repository_url}} on branch {{branch_name}}. Focus on {{security_aspects}}.",
            "variables": ["repository_url", "branch_name", "security_aspects"],
            "duplicateHandling": "ignore",
            "maxRetries": 3,
            "leaseDurationMinutes": 30,
        });
        let task_type = client.ok("create_task_type", task_type).await["taskType"].take();
        let task = json!({
            "projectId": project["id"],
            "typeId": task_type["id"],
            "instructions": "Start with sign-in",
            "variables": {
                "repository_url": "https://example.com/app",
                "branch_name": "main",
                "security_aspects": "input",
            },
            "batchId": "batch-security-audit",
        });
        let task = client.ok("create_task", task).await["task"].take();
        Self { client, project, task_type, task }
    }

    async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.client.ok(tool, with(&arguments, json!({ "projectId": self.project["id"] }))).await
    }

    async fn claim(&self) -> Value {
        self.ok("get_next_task", json!({ "agentName": AGENT })).await
    }

    async fn report(&self, tool: &str, details: Value) -> Value {
        self.ok(tool, with(&details, json!({ "agentName": AGENT, "taskId": self.task["id"] }))).await
    }

    async fn stored(&self) -> Value {
        self.ok("get_task", json!({ "taskId": self.task["id"] })).await["task"].take()
    }
}

#[tokio::test]
async fn the_project_setup_workflow_stores_all_that_it_is_given() {
    let audit = Audit::set_up().await;
    let config =
        json!({ "defaultMaxRetries": 3, "defaultLeaseDurationMinutes": 15, "reaperIntervalMinutes": 5 });
    assert_has(
        &audit.ok("get_project", json!({})).await["project"],
        json!({
            "description": "Code analysis",
            "instructions": "Read the guidelines first.",
            "status": "active",
            "config": config,
        }),
    );
    assert_has(
        &audit.ok("list_task_types", json!({})).await["taskTypes"],
        json!([{
            "id": audit.task_type["id"], "variables": ["repository_url", "branch_name", "security_aspects"],
            "duplicateHandling": "ignore", "maxRetries": 3, "leaseDurationMinutes": 30,
        }]),
    );
    let instructions =
        "Analyze https://example.com/app on branch main. Focus on input.\n\nStart with sign-in";
    assert_has(
        &audit.stored().await,
        json!({
            "status": "queued",
            "instructions": instructions,
            "batchId": "batch-security-audit",
            "typeId": audit.task_type["id"],
        }),
    );
}

#[tokio::test]
async fn a_project_is_updated_only_in_the_fields_given() {
    let audit = Audit::set_up().await;
    audit
        .ok("update_project", json!({ "description": "New", "instructions": "Newer", "status": "active" }))
        .await;
    let updated = audit.ok("update_project", json!({ "config": { "defaultMaxRetries": 0 } })).await;
    let config = json!({ "defaultMaxRetries": 0, "defaultLeaseDurationMinutes": 15 });
    assert_has(
        &updated["project"],
        json!({ "description": "New", "instructions": "Newer", "config": config }),
    );
}

#[tokio::test]
async fn the_agent_workflow_peeks_claims_and_completes() {
    let audit = Audit::set_up().await;
    let by_name = json!({ "projectId": audit.project["name"] });
    assert_eq!(audit.client.ok("peek_next_task", by_name.clone()).await, json!({ "available": 1 }));

    let claim = audit.claim().await;
    assert_has(
        &claim,
        json!({ "agentName": AGENT, "task": { "id": audit.task["id"], "status": "running" } }),
    );
    assert_says(&claim, "Read the guidelines first.");
    assert_says(&claim["task"]["instructions"], "on branch main");
    let active = audit.client.ok("list_active_agents", by_name.clone()).await;
    assert_has(&active["agents"], json!([{ "agentName": AGENT, "taskId": audit.task["id"] }]));

    let outcome =
        json!({ "result": "Found 8 problems.", "outputs": { "vulnerabilities_found": 8, "high_count": 0 } });
    assert_eq!(audit.report("complete_task", outcome.clone()).await["task"]["status"], "completed");
    assert_has(&audit.stored().await, outcome);
    assert_eq!(audit.ok("list_active_agents", json!({})).await["agents"], json!([]));
    audit.client.refused("peek_next_task", by_name.clone(), "NO_TASKS_AVAILABLE").await;
    audit.client.refused("get_next_task", by_name, "NO_TASKS_AVAILABLE").await;
}

#[tokio::test]
async fn a_failure_is_retried_unless_the_agent_says_it_cannot_be() {
    let audit = Audit::set_up().await;
    for (retry, status) in [
        (json!({}), "queued"),
        (json!({ "canRetry": true }), "queued"),
        (json!({ "canRetry": false }), "failed"),
    ] {
        audit.claim().await;
        let failed = audit.report("fail_task", with(&retry, json!({ "error": "Access denied." }))).await;
        assert_eq!(failed["task"]["status"], status);
    }
    assert_has(&audit.stored().await, json!({ "error": "Access denied.", "attempts": 3 }));
}

#[tokio::test]
async fn a_lease_lasts_as_its_type_says_and_is_extended_by_task_id_alone() {
    let audit = Audit::set_up().await;
    let expiry = millis(&audit.claim().await["leaseExpiresAt"]);
    assert_eq!(expiry - millis(&audit.stored().await["startedAt"]), 30 * 60_000);

    let extension = json!({ "taskId": audit.task["id"], "extensionMinutes": 30 });
    let extended = audit.client.ok("extend_task_lease", extension).await;
    assert_eq!(millis(&extended["leaseExpiresAt"]) - expiry, 30 * 60_000);
}

#[tokio::test]
async fn tasks_are_listed_by_status_agent_batch_and_type() {
    let audit = Audit::set_up().await;
    audit.claim().await;
    let other = audit.ok("create_task", json!({ "instructions": "Another" })).await["task"].take();
    let cases = [
        (json!({ "status": "queued", "limit": 50, "offset": 0 }), vec![&other]),
        (json!({ "status": "running" }), vec![&audit.task]),
        (json!({ "status": "completed" }), vec![]),
        (json!({ "status": "failed" }), vec![]),
        (json!({ "assignedTo": AGENT }), vec![&audit.task]),
        (json!({ "batchId": "batch-security-audit" }), vec![&audit.task]),
        (json!({ "typeId": audit.task_type["id"] }), vec![&audit.task]),
        (json!({ "limit": 1 }), vec![&audit.task]),
        (json!({ "offset": 1 }), vec![&other]),
    ];
    for (filter, expected) in cases {
        let expected: Vec<_> = expected.iter().map(|task| text(&task["id"])).collect();
        assert_eq!(each(&audit.ok("list_tasks", filter.clone()).await["tasks"], "id"), expected, "{filter}");
    }
}

#[tokio::test]
async fn the_monitoring_workflow_reports_counts_and_health() {
    let audit = Audit::set_up().await;
    audit.claim().await;
    assert_has(
        &audit.ok("get_project_stats", json!({})).await,
        json!({ "total": 1, "running": 1, "queued": 0 }),
    );
    assert_has(
        &audit.ok("get_lease_stats", json!({})).await,
        json!({ "activeLeases": 1, "expiredLeases": 0, "tasks": { "running": 1 } }),
    );
    assert_eq!(audit.ok("cleanup_expired_leases", json!({})).await["reclaimedTasks"], 0);
    assert_eq!(audit.client.ok("health_check", json!({})).await["status"], "healthy");
}

#[tokio::test]
async fn the_common_mistakes_are_named() {
    let audit = Audit::set_up().await;
    let unknown = json!({ "projectId": "550e8400-e29b-41d4-a716-446655440000" });
    audit.client.refused("get_project", unknown, "PROJECT_NOT_FOUND").await;
    let unknown =
        json!({ "projectId": audit.project["id"], "taskId": "770e8400-e29b-41d4-a716-446655440002" });
    audit.client.refused("get_task", unknown, "TASK_NOT_FOUND").await;

    audit.claim().await;
    let report = json!({
        "projectId": audit.project["id"],
        "taskId": audit.task["id"],
        "agentName": "other",
        "result": "Done",
    });
    assert_says(&audit.client.refused("complete_task", report, "LEASE_LOST").await, "mismatch");
    assert_eq!(audit.stored().await["status"], "running");
}
