//! The command line's MCP client.
//!
//! Taskyard keeps no session, so each message is one POST on rmcp's HTTP client. Nothing needs reconnecting
//! after a restart, and a call that is dropped closes its connection, which ends a wait for a task.

mod connection;
mod credential;
mod faults;
mod patience;
pub(crate) mod saved_login;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerResult,
};
use rmcp::transport::streamable_http_client::{StreamableHttpClient, StreamableHttpPostResponse};
use serde_json::Value;
use taskyard_core::catalog::Toolset;
use taskyard_core::{Code, Error, ErrorBody, Result, net};
use url::Url;

pub use self::connection::Connection;
pub(crate) use self::connection::web_address;
pub use self::credential::Credential;
pub use self::faults::is_transient;
pub(crate) use self::patience::Pauses;

/// Longer than the longest wait for a task, and than the pause between a stream's keep-alives.
const SILENCE: Duration = Duration::from_secs(90);
const CONNECTING: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Url,
    credential: Arc<Credential>,
}

impl Client {
    /// `url` is the server's address or one of its MCP URLs.
    pub fn new(url: Url, credential: Credential) -> anyhow::Result<Self> {
        let client = Self { http: http_client(&url)?, url, credential: credential.into() };
        Ok(if client.url.path() == "/" { client.listing(Toolset::Main) } else { client })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn listing(mut self, toolset: Toolset) -> Self {
        self.url.set_path(&toolset.path());
        self
    }

    pub fn showing(&self, credential: Credential) -> Self {
        Self { credential: credential.into(), ..self.clone() }
    }

    /// The project of the calls that name none. A member's first write creates it.
    pub fn in_project(mut self, project: &str) -> Self {
        self.url.query_pairs_mut().clear().append_pair("project", project);
        self
    }

    /// A server that cannot be reached is [`Code::Unavailable`], and may or may not have carried out the call.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let Value::Object(arguments) = arguments else {
            return Err(Error::invalid("A tool's arguments must be a JSON object."));
        };
        let request =
            CallToolRequest::new(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        let message = ClientJsonRpcMessage::request(request.into(), RequestId::Number(1));
        match self.post(message, HashMap::new()).await? {
            StreamableHttpPostResponse::Json(JsonRpcMessage::Response(reply), _) => {
                answer(reply.result).unwrap_or_else(|| Err(faults::not_taskyard(&self.url)))
            }
            StreamableHttpPostResponse::Json(JsonRpcMessage::Error(reply), _) => {
                Err(Code::InvalidParams.because(reply.error.message))
            }
            _ => Err(faults::not_taskyard(&self.url)),
        }
    }

    pub(crate) async fn post(
        &self,
        message: ClientJsonRpcMessage,
        headers: HashMap<HeaderName, HeaderValue>,
    ) -> Result<StreamableHttpPostResponse> {
        let token = self.credential.token(&self.http, &self.url).await?;
        let posted = self.http.post_message(self.url.as_str().into(), message, None, token, headers).await;
        posted.map_err(|fault| faults::explain(fault, &self.url, &self.credential))
    }
}

/// It follows no redirect, which would turn a POST into a GET.
pub(crate) fn http_client(server: &Url) -> reqwest::Result<reqwest::Client> {
    let builder = crate::ports::client_builder().redirect(reqwest::redirect::Policy::none());
    // A proxy would see the key in the clear, and could not reach this machine's server anyway.
    let builder =
        if server.host().is_some_and(|host| net::is_loopback(&host)) { builder.no_proxy() } else { builder };
    builder.connect_timeout(CONNECTING).read_timeout(SILENCE).build()
}

/// Read from the first text block, which unlike `structuredContent` has no notifications mixed in.
fn answer(result: ServerResult) -> Option<Result<Value>> {
    let ServerResult::CallToolResult(result) = result else { return None };
    let json = &result.content.first()?.as_text()?.text;
    Some(match result.is_error {
        Some(true) => Err(serde_json::from_str::<ErrorBody>(json).ok()?.error),
        _ => Ok(serde_json::from_str(json).ok()?),
    })
}
