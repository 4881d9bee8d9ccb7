//! The programs in `examples/`, each with an agent's key.

use taskyard_tests::*;

use super::support::{agent, task};

async fn run_example(name: &str, client: &Client) -> String {
    let script = Script::new(&format!("examples/{name}"));
    script.env("TASKYARD_URL", client.mcp_url()).env("TASKYARD_API_KEY", &client.key).run().await
}

async fn assert_works_the_queue(name: &str) {
    let project = Project::new().await;
    let tasks = json!([
        { "title": "Bare", "maxRetries": 0 },
        { "key": "first", "instructions": "Count these three" },
        { "instructions": "And these", "dependsOn": ["first"] },
    ]);
    project.ok("create_tasks", json!({ "tasks": tasks })).await;
    run_example(name, &agent(&project, "worker").await.at("/mcp/worker")).await;

    assert!(task(&project, 1).await["error"].as_str().unwrap().contains("no instructions"));
    assert_eq!(task(&project, 2).await["result"], "3 words");
    assert_eq!(task(&project, 3).await["result"], "2 words");
}

async fn assert_loads_every_tool(name: &str, result: &str) {
    let project = Project::new().await;
    let client = agent(&project, "member").await.at("/mcp");
    let printed = run_example(name, &client).await;

    let listed = client.rpc("tools/list", json!({})).await["result"]["tools"].as_array().unwrap().len();
    assert!(printed.contains(&format!("loaded {listed} tools")), "{printed}");
    assert_eq!(task(&project, 1).await["result"], result);
}

#[tokio::test]
async fn the_typescript_worker_works_the_queue() {
    assert_works_the_queue("worker.mjs").await;
}

#[tokio::test]
async fn the_python_worker_works_the_queue() {
    assert_works_the_queue("worker.py").await;
}

#[tokio::test]
async fn langchain_loads_and_calls_the_tools() {
    assert_loads_every_tool("langchain_tools.py", "Hello from LangChain").await;
}

#[tokio::test]
async fn autogen_loads_and_calls_the_tools() {
    assert_loads_every_tool("autogen_tools.py", "Hello from AutoGen").await;
}
