use reqwest::Method;
use taskyard_tests::*;

#[tokio::test]
async fn the_most_detailed_log_holds_no_secret() {
    let (database_token, wrong_key) =
        ("the-database-token", "a-key-that-is-wrong-but-may-be-right-elsewhere");
    let mut sqld = Sqld::start();
    let server = Server::start(&[
        ("TASKYARD_LOG_LEVEL", "trace"),
        ("TASKYARD_DATABASE_URL", &sqld.url()),
        ("TASKYARD_DATABASE_TOKEN", database_token),
    ]);
    let project = server.project().await;
    let actor =
        project.ok("create_actor", json!({ "name": "bot", "type": "ai_agent", "role": "worker" })).await;
    let agent = project.with_key(actor["apiKey"].as_str().unwrap());
    queue_tasks(&project, 1, plain_task).await;
    let claim = agent.ok("get_next_task", json!({})).await;
    agent.ok("complete_task", json!({ "leaseId": claim["leaseId"] })).await;
    project.with_key(wrong_key).err("whoami", json!({})).await;
    project.request(Method::GET, "/sign-in?link=a-token-in-a-query").send().await.unwrap();
    sqld.kill();
    project.err("list_tasks", json!({})).await;

    let log =
        eventually(async || Some(server.log()).filter(|log| log.contains("database unavailable"))).await;
    let lease = claim["leaseId"].as_str().unwrap();
    for secret in [ADMIN_KEY, database_token, wrong_key, &agent.key, lease, "a-token-in-a-query"] {
        assert!(!log.contains(secret), "the log holds {secret}:\n{log}");
    }
}
