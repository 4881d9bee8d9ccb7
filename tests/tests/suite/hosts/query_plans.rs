//! The hot statements find their rows by index, on each host's own version of libSQL.

use taskyard_tests::*;

/// Whether a step reads only arguments, a JSON list, a subquery's rows, or a table that does not grow with the tasks.
fn scans_little(step: &str, plan: &[String]) -> bool {
    let name = step.split(' ').nth(1).unwrap();
    let subquery =
        |other: &String| [format!("CO-ROUTINE {name}"), format!("MATERIALIZE {name}")].contains(other);
    ["CONSTANT", "projects"].contains(&name) || step.contains("VIRTUAL TABLE") || plan.iter().any(subquery)
}

#[tokio::test]
async fn no_hot_statement_scans_a_table_that_grows() {
    let server = InProcess::start(&[]).await;
    let project = server.project().await;
    let refs = queue_tasks(&project, 5, plain_task).await;
    server.database.take_batches();

    let claim = project.ok("get_next_task", json!({})).await;
    let next = project.ok("complete_task", json!({ "leaseId": claim["leaseId"], "next": true })).await;
    project.ok("extend_task_lease", json!({ "leaseId": next["next"]["leaseId"] })).await;
    project.ok("fail_task", json!({ "leaseId": next["next"]["leaseId"], "error": "No" })).await;
    project.ok("create_task", plain_task(5)).await;
    project.ok("get_task", json!({ "taskId": refs[0] })).await;
    let page = project.ok("list_tasks", json!({ "status": "queued", "limit": 2 })).await;
    project.ok("list_tasks", json!({ "status": "queued", "cursor": page["nextCursor"] })).await;
    project.ok("list_tasks", json!({ "query": "task" })).await;
    project.ok("get_project_stats", json!({})).await;

    let statements: Vec<_> =
        server.database.take_batches().into_iter().flat_map(|it| it.statements).collect();
    assert!(statements.len() > 20);
    let mut slow = Vec::new();
    for statement in statements {
        let plan = server
            .database
            .execute(statement.with_sql(format!("EXPLAIN QUERY PLAN {}", statement.sql)))
            .await;
        let plan: Vec<Value> = plan.all().unwrap();
        let plan: Vec<String> = plan.iter().map(|step| step["detail"].as_str().unwrap().into()).collect();
        for step in &plan {
            if (step.starts_with("SCAN") && !scans_little(step, &plan)) || step.contains("AUTOMATIC") {
                slow.push(format!("{step} in {:.150}", statement.sql));
            }
        }
    }
    assert!(slow.is_empty(), "{slow:#?}");
}
