//! `taskyard stdio`: passes a client's messages to the server and back.
//!
//! It keeps no tool list and negotiates nothing, so the client sees exactly what the server offers.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::Args;
use futures::StreamExt;
use http::{HeaderName, HeaderValue};
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpPostResponse as Posted;
use serde_json::{Value, json};
use taskyard_core::catalog::Toolset;
use taskyard_core::{Code, Error};
use tokio::sync::mpsc::{self, Sender};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep_until};

use crate::client::{Client, Connection, Credential};

/// How long calls may still take once the client has closed our input.
const LAST_ANSWERS: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Options {
    /// The tools to list: main (the default), worker, all, taskdriver, taskflow or shrimp
    #[arg(long, env = "TASKYARD_TOOLSET")]
    toolset: Option<Toolset>,
    /// The project of the calls that name none
    #[arg(short, long, env = "TASKYARD_PROJECT")]
    project: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(options: Options) -> Result<()> {
    let (url, credential) = options.connection.resolve()?;
    if let Credential::LocalAdmin(_) = credential {
        bail!(Code::Unauthenticated.because(
            "An agent is not lent the admin key. Set TASKYARD_API_KEY to a key of its own, from \
             `taskyard actors create NAME --type ai_agent --role member`."
        ));
    }
    let mut client = Client::new(url, credential)?;
    if let Some(toolset) = options.toolset {
        client = client.listing(toolset);
    }
    if let Some(project) = &options.project {
        client = client.in_project(project);
    }
    eprintln!("taskyard: passing MCP messages to {}", client.url());
    bridge(&client).await
}

async fn bridge(client: &Client) -> Result<()> {
    let (input, output) = rmcp::transport::io::stdio();
    let mut stdio = AsyncRwTransport::<RoleServer, _, _>::new_server(input, output);
    let (replies, mut outbox) = mpsc::channel(64);
    let (mut calls, mut by_id) = (JoinSet::new(), HashMap::<RequestId, AbortHandle>::new());
    let (mut negotiated, mut closes_at) = (None, None);
    while closes_at.is_none() || !calls.is_empty() || !outbox.is_empty() {
        tokio::select! {
            Some(reply) = outbox.recv() => {
                negotiated = version_in(&reply).or(negotiated);
                stdio.send(reply).await?;
            }
            Some(_) = calls.join_next() => by_id.retain(|_, call| !call.is_finished()),
            () = sleep_until(closes_at.unwrap_or_else(Instant::now)), if closes_at.is_some() => break,
            message = stdio.receive(), if closes_at.is_none() => match &message {
                None => closes_at = Some(Instant::now() + LAST_ANSWERS),
                Some(message @ JsonRpcMessage::Request(request)) => {
                    let headers = headers(&json!(message), negotiated.as_deref());
                    let call = forward(client.clone(), request.id.clone(), message.clone(), headers, replies.clone());
                    by_id.insert(request.id.clone(), calls.spawn(call));
                }
                // Over HTTP, to cancel is to hang up. No other notification matters to a server without sessions.
                Some(other) => {
                    let id = serde_json::from_value(json!(other)["params"]["requestId"].take());
                    id.ok().and_then(|id| by_id.remove(&id)).inspect(|call| call.abort());
                }
            },
        }
    }
    Ok(())
}

async fn forward(
    client: Client,
    id: RequestId,
    request: ClientJsonRpcMessage,
    headers: HashMap<HeaderName, HeaderValue>,
    replies: Sender<ServerJsonRpcMessage>,
) {
    let cut_off = || Code::Unavailable.because("The server closed the connection before it answered.");
    let last: Result<_, Error> = match client.post(request, headers).await {
        Ok(Posted::Json(reply, _)) => Ok(reply),
        Ok(Posted::Sse(mut events, _)) => loop {
            let Some(Ok(event)) = events.next().await else { break Err(cut_off()) };
            match event.data.and_then(|data| serde_json::from_str(&data).ok()) {
                Some(news @ JsonRpcMessage::Notification(_)) => _ = replies.send(news).await,
                Some(reply) => break Ok(reply),
                None => {}
            }
        },
        Ok(_) => Err(cut_off()),
        Err(error) => Err(error),
    };
    let reply = match last {
        // A request that was refused unread is answered without its id, which over stdio would reach nobody.
        Ok(JsonRpcMessage::Error(refusal)) => JsonRpcMessage::error(refusal.error, Some(id)),
        Ok(reply) => reply,
        Err(error) => {
            eprintln!("taskyard: {error}");
            JsonRpcMessage::error(ErrorData::from(error), Some(id))
        }
    };
    _ = replies.send(reply).await;
}

fn version_in(reply: &ServerJsonRpcMessage) -> Option<String> {
    let JsonRpcMessage::Response(reply) = reply else { return None };
    let ServerResult::InitializeResult(result) = &reply.result else { return None };
    Some(result.protocol_version.to_string())
}

/// What the HTTP transport must repeat from a request's body.
fn headers(request: &Value, negotiated: Option<&str>) -> HashMap<HeaderName, HeaderValue> {
    let params = &request["params"];
    let version = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str().or(negotiated);
    let name = params["name"].as_str().or(params["uri"].as_str());
    let mirrored =
        [("mcp-protocol-version", version), ("mcp-method", request["method"].as_str()), ("mcp-name", name)];
    let header = |(header, text): (_, Option<&str>)| {
        let text = text?;
        let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic());
        let value = if is_plain { text.to_owned() } else { format!("=?base64?{}?=", STANDARD.encode(text)) };
        Some((HeaderName::from_static(header), value.try_into().ok()?))
    };
    mirrored.into_iter().filter_map(header).collect()
}
