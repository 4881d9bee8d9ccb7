//! From an HTTP request to the JSON-RPC messages in it, and back.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{Method, StatusCode, header};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::Value;

use super::message::{Message, Payload, Reply};
use super::revision::{self, Era};
use super::{listen, methods, sse};
use crate::catalog::{self, Call, Toolset};
use crate::{App, Code, Result, Site, access, limits};

pub(super) async fn serve(State(app): State<App>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let request = Arc::new(request);
    let call = match open(app, &request).await {
        Ok(call) => call,
        Err(error) => return access::refuse(&request, error),
    };
    if request.method != Method::POST {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response();
    }
    let body = match limits::read_body(&request, body).await {
        Ok(body) => body,
        Err(error) => {
            return refuse(error.code.status(), None, ErrorData::invalid_request(error.to_string(), None));
        }
    };
    match Payload::parse(&body) {
        Ok(Payload::One(message)) => one(call, request, message).await,
        Ok(Payload::Batch(messages)) => Box::pin(batch(call, &request, messages)).await,
        Err(error) => refuse(StatusCode::BAD_REQUEST, None, error),
    }
}

async fn open(app: App, request: &Arc<Parts>) -> Result<Call> {
    let toolset = match request.uri.path().trim_start_matches("/mcp").trim_start_matches('/') {
        "" => Toolset::Main,
        name => name
            .parse()
            .map_err(|cause| Code::NotFound.because(format!("There is no such toolset: {cause}.")))?,
    };
    let site = Site::from_parts(request)?;
    let caller = access::authenticate(&app, request).await?;
    let query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let mut call = Call::new(app, caller, site.clone());
    call.toolset = toolset;
    call.arrived_as = Some(request.clone());
    call.project = query
        .filter(|(name, value)| name == "project" && !value.is_empty())
        .map(|(_, value)| value.into())
        .last();
    Ok(call)
}

async fn one(mut call: Call, request: Arc<Parts>, mut message: Message) -> Response {
    // Notifications and responses need nothing from a server that keeps no session.
    let Some(id) = message.take_request_id() else { return StatusCode::ACCEPTED.into_response() };
    let era = match revision::era(&request.headers, &message) {
        Ok(era) => era,
        Err(error) => return refuse(StatusCode::BAD_REQUEST, Some(id), error),
    };
    if era == Era::Modern && message.method == "subscriptions/listen" {
        return Box::pin(listen::open(call, Arc::unwrap_or_clone(request), id, message)).await;
    }
    let tool = message.param("name").filter(|_| message.method == "tools/call");
    if let Some(error) = tool.and_then(|name| call.caller.step_up(&catalog::find(name.as_str()?)?.spec)) {
        return access::refuse(&request, error);
    }
    if let Some(token) = sse::progress_token(&request, &message) {
        let app = call.app.clone();
        return sse::with_progress(app, token, async move {
            Reply::to(id, methods::answer(&mut call, era, message).await)
        });
    }
    match methods::answer(&mut call, era, message).await {
        Err(error) if era == Era::Modern && error.code == ErrorCode::METHOD_NOT_FOUND => {
            refuse(StatusCode::NOT_FOUND, Some(id), error)
        }
        outcome => Json(Reply::to(id, outcome)).into_response(),
    }
}

async fn batch(mut call: Call, request: &Parts, messages: Vec<Message>) -> Response {
    if let Err(error) = revision::allow_batch(&request.headers) {
        return refuse(StatusCode::BAD_REQUEST, None, error);
    }
    let mut replies = Vec::new();
    for mut message in messages {
        if let Some(id) = message.take_request_id() {
            // An earlier message may have waited past a revocation.
            let outcome = match call.confirm_caller().await {
                Ok(()) => methods::answer(&mut call, Era::Legacy, message).await,
                Err(error) => Err(error.into()),
            };
            replies.push(Reply::to(id, outcome));
            // That message may have made a project.
            call.caller.cached = true;
        }
    }
    if replies.is_empty() { StatusCode::ACCEPTED.into_response() } else { Json(replies).into_response() }
}

pub(super) fn refuse(status: StatusCode, id: Option<Value>, error: ErrorData) -> Response {
    (status, Json(Reply::to(id.unwrap_or_default(), Err(error)))).into_response()
}
