//! The official SDKs' clients each drain a queue.

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use taskyard_tests::*;

const TASKS: usize = 12;

/// `drain` gets an MCP URL, and must complete each task with its title.
async fn assert_drains(drain: impl AsyncFnOnce(String)) {
    let project = Project::new().await;
    queue_tasks(&project, TASKS, plain_task).await;
    drain(project.at("/mcp").mcp_url()).await;

    let done = project.ok("list_tasks", json!({ "status": "completed", "fields": ["result"] })).await;
    assert_eq!(done["total"], TASKS);
    for task in done["tasks"].as_array().unwrap() {
        assert_eq!(task["result"], task["title"]);
    }
}

#[tokio::test]
async fn the_typescript_sdk_drains_a_queue() {
    assert_drains(async |url| _ = Server::shared().script("tests/interop/drain.js").arg(url).run().await)
        .await;
}

#[tokio::test]
async fn the_python_sdk_drains_a_queue() {
    assert_drains(async |url| _ = Server::shared().script("tests/interop/drain.py").arg(url).run().await)
        .await;
}

#[tokio::test]
async fn rmcp_drains_a_queue() {
    assert_drains(async |url| {
        let config = StreamableHttpClientTransportConfig::with_uri(url).auth_header(ADMIN_KEY);
        let client = ().serve(StreamableHttpClientTransport::with_client(http(), config)).await.unwrap();
        assert!(client.list_all_tools().await.unwrap().iter().any(|tool| tool.name == "get_next_task"));
        let call = async |tool: &'static str, arguments: Value| {
            let request =
                CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
            client.call_tool(request).await.unwrap().structured_content
        };
        while let Some(claim) = call("get_next_task", json!({})).await {
            let report = json!({ "leaseId": claim["leaseId"], "result": claim["task"]["title"] });
            call("complete_task", report).await.unwrap();
        }
        client.cancel().await.unwrap();
    })
    .await;
}
