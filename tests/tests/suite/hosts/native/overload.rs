use futures::future::{join_all, select_all};
use taskyard_tests::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::start;
use crate::hosts::raw::mcp_head;

/// Sends `bytes` and no more, and gives all that comes back before the server hangs up.
async fn stall(server: &Server, bytes: &[u8]) -> String {
    let mut stream = TcpStream::connect(server.address()).await.unwrap();
    // A server that refuses stops reading.
    _ = stream.write_all(bytes).await;
    let mut reply = Vec::new();
    _ = stream.read_to_end(&mut reply).await;
    String::from_utf8(reply).unwrap()
}

#[tokio::test]
async fn too_many_large_requests_are_told_to_retry_while_small_ones_are_served() {
    let server = start(&[]);
    let size = taskyard_core::limits::BODY_BYTES;
    let unfinished = mcp_head(size, "") + &" ".repeat(size - 1);
    let (refusal, _, others) =
        select_all((0..12).map(|_| Box::pin(stall(&server, unfinished.as_bytes())))).await;
    assert!(refusal.starts_with("HTTP/1.1 503") && refusal.contains("retry-after: 1"), "{refusal}");

    let project = server.project().await;
    drop(others);
    let large = json!({ "title": "Large", "instructions": "word ".repeat(40_000) });
    eventually(async || project.try_call("create_task", large.clone()).await.ok()?.ok()).await;
}

#[tokio::test]
async fn a_sender_that_stalls_is_cut_off() {
    let server = start(&[]);
    let (in_headers, in_body) = ("POST /mcp HTTP/1.1\r\nHost: loc", mcp_head(100, "") + "{");
    let replies = join_all(["", in_headers, &in_body].map(|sent| stall(&server, sent.as_bytes()))).await;
    assert_eq!(replies[..2], ["", ""]);
    assert!(replies[2].starts_with("HTTP/1.1 4"), "{}", replies[2]);
}
