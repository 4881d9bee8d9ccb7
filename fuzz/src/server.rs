//! The whole application, called in this process. It opens no socket, and no call waits.

use std::sync::Arc;

use async_trait::async_trait;
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::request::Builder;
use axum::http::{Request, Response, StatusCode};
use serde_json::{Value, json};
use taskyard::data_dir::DataDir;
use taskyard_core::ports::{Http, HttpError, HttpRules, Ports};
use taskyard_core::{App, Code, Settings};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

pub const ORIGIN: &str = "http://localhost";
pub const ADMIN_KEY: &str = "the-admin-key-of-the-fuzzer-0123456789";

pub struct Server {
    router: Router,
    runtime: Runtime,
}

impl Server {
    pub fn start() -> Self {
        // The cause of a server's fault goes only to its log.
        tracing_subscriber::fmt().with_env_filter("error").init();
        let settings = Settings::read(&|name| match name {
            "TASKYARD_ADMIN_KEY" => Some(ADMIN_KEY.into()),
            "TASKYARD_RATE_LIMIT" => Some("off".into()),
            _ => None,
        });
        let (settings, data_dir) = (settings.unwrap(), DataDir::locate(Some("scratch".into())).unwrap());
        let no_waiting = CancellationToken::new();
        no_waiting.cancel();
        let ports = taskyard::ports::open(&settings, &data_dir, &no_waiting).unwrap();
        Self {
            router: App::new(Ports { http: Arc::new(Offline), ..ports }, settings).router(),
            runtime: tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(),
        }
    }

    /// Nothing, if it is not valid HTTP. Panics if the server is at fault.
    pub fn send(&self, request: Builder, body: String) -> Option<Response<String>> {
        let request = request.header("Host", "localhost").body(Body::from(body)).ok()?;
        self.runtime.block_on(async {
            let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
            let body = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
            assert_ne!(head.status, StatusCode::INTERNAL_SERVER_ERROR, "{body}");
            Some(Response::from_parts(head, body))
        })
    }

    /// Calls a tool as the admin, and says whether it succeeded. Panics if the server is at fault.
    pub fn call(&self, project: &str, tool: &str, arguments: Value) -> bool {
        let request = Request::post(format!("/mcp/all?project={project}"))
            .header("Authorization", format!("Bearer {ADMIN_KEY}"));
        let params = json!({ "name": tool, "arguments": arguments });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let reply: Value = self.send(request, message.to_string()).unwrap().body().parse().unwrap();
        let Some(text) = reply["result"]["content"][0]["text"].as_str() else { return false };
        let error = &text.parse::<Value>().unwrap()["error"];
        assert_ne!(error["code"], Code::ExecutionFailed.as_str());
        error.is_null()
    }
}

struct Offline;

#[async_trait]
impl Http for Offline {
    async fn send(&self, _: Request<Bytes>, _: HttpRules) -> Result<Response<Bytes>, HttpError> {
        Err(HttpError::TimedOut)
    }
}
