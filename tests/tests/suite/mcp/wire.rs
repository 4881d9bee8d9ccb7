//! Requests of both eras, built by hand, and a reader for streamed replies.

use reqwest::{RequestBuilder, Response};

use crate::queue::steps::*;

pub const MODERN: &str = "2026-07-28";
pub const TOOLSETS: [&str; 6] =
    ["/mcp", "/mcp/worker", "/mcp/all", "/mcp/taskdriver", "/mcp/taskflow", "/mcp/shrimp"];

pub fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params })
}

/// A message that says its revision and capabilities in `_meta`.
pub fn message_of(revision: &str, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    message(method, params)
}

pub fn post(client: &Client, body: &Value, headers: &[(&str, &str)]) -> RequestBuilder {
    headers.iter().fold(client.post(body), |request, (name, value)| request.header(*name, *value))
}

/// A well-formed request of the newest revision.
pub fn modern(client: &Client, method: &str, params: Value) -> RequestBuilder {
    let mut headers = vec![
        ("Accept", "application/json, text/event-stream"),
        ("MCP-Protocol-Version", MODERN),
        ("Mcp-Method", method),
    ];
    headers.extend(params["name"].as_str().or(params["uri"].as_str()).map(|name| ("Mcp-Name", name)));
    post(client, &message_of(MODERN, method, params.clone()), &headers)
}

/// The HTTP status and the JSON body.
pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// The HTTP status and the JSON-RPC error code.
pub async fn refusal(request: RequestBuilder) -> (u16, i64) {
    let (status, body) = answer(request).await;
    (status, body["error"]["code"].as_i64().unwrap_or_else(|| panic!("{body} is no error")))
}

pub async fn tools(client: &Client) -> Value {
    client.rpc("tools/list", json!({})).await["result"]["tools"].take()
}

/// A tool's whole result, with its content blocks.
pub async fn raw_call(client: &Client, tool: &str, arguments: Value) -> Value {
    client.rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await["result"].take()
}

pub struct Stream {
    response: Response,
    unread: String,
}

impl Stream {
    pub async fn open(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self { response, unread: String::new() }
    }

    /// The next frame, which may be a keep-alive, or nothing at the stream's end.
    pub async fn frame(&mut self) -> Option<String> {
        loop {
            if let Some(end) = self.unread.find("\n\n") {
                return Some(self.unread.drain(..end + 2).collect());
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }

    pub async fn last_message(mut self) -> Value {
        let mut last = Value::Null;
        while let Some(message) = self.message().await {
            last = message;
        }
        last
    }

    pub async fn message(&mut self) -> Option<Value> {
        loop {
            if let Some(data) = self.frame().await?.lines().find_map(|line| line.strip_prefix("data:")) {
                return Some(data.parse().unwrap());
            }
        }
    }
}
