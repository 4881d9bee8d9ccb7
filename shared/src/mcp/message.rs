//! JSON-RPC framing.

use rmcp::model::{ErrorData, JsonObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::revision::ModernFields;
use super::tools::ToolResult;
use crate::{Code, Error, limits};

pub(super) type Outcome = Result<Answer, ErrorData>;

/// A result. It stays typed until its reply is written, so that a tool's answer is copied only once more.
#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    pub content: Content,
    #[serde(flatten)]
    pub modern: Option<ModernFields>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Content {
    Tool(ToolResult),
    Other(Value),
}

pub(super) enum Payload {
    One(Message),
    Batch(Vec<Message>),
}

#[derive(Deserialize)]
pub(super) struct Message {
    jsonrpc: String,
    id: Option<Value>,
    /// Empty in a response.
    #[serde(default)]
    pub method: String,
    params: Option<JsonObject>,
}

impl Payload {
    pub fn parse(body: &[u8]) -> Result<Self, ErrorData> {
        let payload = match body.trim_ascii_start().first() {
            Some(b'[') => serde_json::from_slice(body).map(Self::Batch),
            _ => serde_json::from_slice(body).map(Self::One),
        };
        let payload = payload.map_err(|error| {
            if error.is_data() {
                ErrorData::invalid_request(format!("The body is not a JSON-RPC message: {error}."), None)
            } else {
                let depth = limits::JSON_DEPTH;
                ErrorData::parse_error(
                    format!("The body is not JSON nested at most {depth} levels: {error}."),
                    None,
                )
            }
        })?;
        let messages = match &payload {
            Self::One(message) => std::slice::from_ref(message),
            Self::Batch(messages) => messages,
        };
        if !(1..=limits::BATCH_MESSAGES).contains(&messages.len()) {
            return Err(ErrorData::invalid_request(
                format!("A batch holds 1 to {} messages.", limits::BATCH_MESSAGES),
                None,
            ));
        }
        if !messages.iter().all(Message::is_well_formed) {
            return Err(ErrorData::invalid_request(
                r#"A message needs "jsonrpc": "2.0", and a string or number as id."#,
                None,
            ));
        }
        Ok(payload)
    }
}

impl Message {
    fn is_well_formed(&self) -> bool {
        self.jsonrpc == "2.0" && self.id.as_ref().is_none_or(|id| id.is_string() || id.is_number())
    }

    /// The id, if this is a request and so wants a reply.
    pub fn take_request_id(&mut self) -> Option<Value> {
        self.id.take().filter(|_| !self.method.is_empty())
    }

    pub fn param(&self, name: &str) -> Option<&Value> {
        self.params.as_ref()?.get(name)
    }

    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.param("_meta")?.get(key)
    }

    pub fn text(&self, name: &str) -> Result<&str, ErrorData> {
        let text = self.param(name).and_then(Value::as_str);
        text.ok_or_else(|| {
            ErrorData::invalid_params(format!("{} needs the string params.{name}.", self.method), None)
        })
    }

    pub fn take_arguments(&mut self) -> Result<JsonObject, ErrorData> {
        match self.params.as_mut().and_then(|params| params.swap_remove("arguments")) {
            None | Some(Value::Null) => Ok(JsonObject::new()),
            Some(Value::Object(arguments)) => Ok(arguments),
            Some(_) => Err(ErrorData::invalid_params("params.arguments must be an object.", None)),
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub(super) struct Reply {
    jsonrpc: &'static str,
    id: Value,
    result: Option<Answer>,
    error: Option<ErrorData>,
}

impl Reply {
    pub fn to(id: Value, outcome: Outcome) -> Self {
        let (result, error) = outcome.map_or_else(|error| (None, Some(error)), |result| (Some(result), None));
        Self { jsonrpc: "2.0", id, result, error }
    }
}

#[derive(Serialize)]
pub(super) struct Notification<P> {
    jsonrpc: &'static str,
    method: &'static str,
    params: P,
}

impl<P> Notification<P> {
    pub fn new(method: &'static str, params: P) -> Self {
        Self { jsonrpc: "2.0", method, params }
    }
}

/// For methods that have no `isError` result to carry a failure in.
impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        let data = serde_json::to_value(&error).ok();
        match error.code {
            Code::ExecutionFailed | Code::Unavailable => Self::internal_error(error.to_string(), data),
            _ => Self::invalid_params(error.to_string(), data),
        }
    }
}
