//! A raw MCP client: plain JSON-RPC over HTTP, with no SDK in between.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::{Method, RequestBuilder, redirect};
use serde_json::{Value, json};

use crate::process::PATIENCE;
use crate::{Endpoint, Server};

/// An HTTP client that follows no redirect and keeps no cookie.
pub fn http() -> reqwest::Client {
    let builder = taskyard::ports::client_builder().tls_certs_only([]).no_proxy();
    // A restart blocks the test's runtime, which then cannot notice that its idle connections have died.
    let builder = builder.pool_idle_timeout(Duration::from_millis(5));
    builder.redirect(redirect::Policy::none()).timeout(PATIENCE).build().unwrap()
}

#[derive(Clone)]
pub struct Client {
    pub server: Endpoint,
    pub key: String,
    path: String,
    project: Option<String>,
    http: reqwest::Client,
}

impl Client {
    pub(crate) fn new(server: Endpoint, key: &str) -> Self {
        Self { server, key: key.into(), path: "/mcp/all".into(), project: None, http: http() }
    }

    /// The same client at another toolset's path, such as `/mcp/worker`.
    pub fn at(&self, path: &str) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// The same client with `?project=` in its URL.
    pub fn in_project(&self, name: &str) -> Self {
        Self { project: Some(name.into()), ..self.clone() }
    }

    /// The same client of another server.
    pub fn through(&self, server: &Endpoint) -> Self {
        Self { server: server.clone(), ..self.clone() }
    }

    pub fn mcp_url(&self) -> String {
        let query = self.project.as_ref().map(|name| format!("?project={name}")).unwrap_or_default();
        self.server.url(&format!("{}{query}", self.path))
    }

    /// Any request to the server, with this client's key.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, self.server.url(path)).bearer_auth(&self.key)
    }

    /// A POST to the MCP URL, with this client's key and no MCP headers.
    pub fn post(&self, body: &Value) -> RequestBuilder {
        self.http.post(self.mcp_url()).bearer_auth(&self.key).json(body)
    }

    /// The whole JSON-RPC reply, or the HTTP error's body, under revision 2025-11-25.
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        self.try_rpc(method, params).await.unwrap_or_else(|cause| panic!("{method}: {cause:?}"))
    }

    /// A tool's result, or the `{code, message, details}` of its failure.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        self.try_call(tool, arguments).await.unwrap_or_else(|cause| panic!("{tool}: {cause:?}"))
    }

    /// As `call`, for a server that may not answer at all.
    pub async fn try_call(&self, tool: &str, arguments: Value) -> reqwest::Result<Result<Value, Value>> {
        let mut reply = self.try_rpc("tools/call", json!({ "name": tool, "arguments": arguments })).await?;
        let Some(text) = reply["result"]["content"][0]["text"].as_str() else {
            return Ok(Err(reply["error"].take()));
        };
        let mut body: Value = text.parse().unwrap_or_else(|_| panic!("{tool} answered with {text}"));
        if reply["result"]["isError"] == true {
            return Ok(Err(body["error"].take()));
        }
        // In the text they are a block of their own.
        reply["result"]["structuredContent"].as_object_mut().unwrap().shift_remove("notifications");
        assert_eq!(body, reply["result"]["structuredContent"], "{tool}'s text and structure differ");
        Ok(Ok(body))
    }

    /// The result of a call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let outcome = self.call(tool, arguments.clone()).await;
        outcome.unwrap_or_else(|error| panic!("{tool} {:.500} failed: {error}", arguments.to_string()))
    }

    /// The error of a call that must fail.
    pub async fn err(&self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments.clone()).await {
            Ok(result) => panic!("{tool} {:.500} succeeded: {result}", arguments.to_string()),
            Err(error) => error,
        }
    }

    async fn try_rpc(&self, method: &str, params: Value) -> reqwest::Result<Value> {
        let request = self.post(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        request.header("MCP-Protocol-Version", "2025-11-25").send().await?.json().await
    }
}

/// The admin's client, bound by its URL to a new project.
#[derive(Clone)]
pub struct Project {
    pub name: String,
    pub id: String,
    client: Client,
}

impl Project {
    /// On the shared server.
    pub async fn new() -> Self {
        Self::with(json!({})).await
    }

    /// On the shared server, with more arguments for `create_project`.
    pub async fn with(arguments: Value) -> Self {
        Self::on(Server::shared(), arguments).await
    }

    pub async fn on(server: &Endpoint, mut arguments: Value) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let name = format!("project-{}", MADE.fetch_add(1, Ordering::Relaxed));
        arguments["name"] = json!(name);
        let admin = server.admin();
        let made = admin.ok("create_project", arguments).await;
        Self { id: made["project"]["id"].as_str().unwrap().into(), client: admin.in_project(&name), name }
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }
}

impl Deref for Project {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
