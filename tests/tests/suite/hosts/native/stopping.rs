use taskyard_tests::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::start;
use crate::hosts::raw::{mcp_head, tool_call};
use crate::hosts::waiting::Observed;

#[tokio::test]
async fn a_call_in_progress_is_answered_and_the_database_is_closed() {
    let mut server = start(&[]);
    let call = tool_call("create_project", json!({ "name": "last" }));
    let mut stream = TcpStream::connect(server.address()).await.unwrap();
    let head = mcp_head(call.len(), "Expect: 100-continue\r\n");
    stream.write_all(head.as_bytes()).await.unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();

    server.process.signal("TERM");
    eventually(async || TcpStream::connect(server.address()).await.err()).await;
    let mut reply = String::new();
    stream.write_all(call.as_bytes()).await.unwrap();
    stream.read_to_string(&mut reply).await.unwrap();

    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("structuredContent"), "{reply}");
    assert!(server.process.wait().success());
    assert!(!server.data_dir().join("taskyard.db-wal").exists());
    server.restart(&[]);
    server.admin().ok("get_project", json!({ "projectId": "last" })).await;
}

#[tokio::test]
async fn a_waiting_agent_is_answered_and_not_cut_off() {
    let mut observed = Observed::start(Host::Native).await;
    let claim = observed.waiting_claim().await;
    observed.server.process.signal("INT");
    assert_eq!(claim.await.unwrap().unwrap_err()["code"], "NO_TASKS_AVAILABLE");
    assert!(observed.server.process.wait().success());
}
