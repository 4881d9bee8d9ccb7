//! Operations as MCP tools.

use rmcp::model::{ContentBlock, ErrorData, Tool, ToolAnnotations};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use super::{shrimp, taskflow};
use crate::activity::{self, Notifications};
use crate::catalog::{self, Arguments, Call, Effect, Entry, Toolset, schema};
use crate::{Error, ErrorBody, Result, text};

/// rmcp's `CallToolResult`, but with an answer that is already JSON and need not be parsed again.
#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolResult {
    content: Vec<ContentBlock>,
    structured_content: Option<Box<RawValue>>,
    is_error: Option<bool>,
}

pub(super) fn list(call: &Call) -> Vec<Tool> {
    let brief = matches!(call.toolset, Toolset::Main | Toolset::Worker);
    let listed = |entry: &&Entry| call.toolset == Toolset::All || entry.spec.toolsets.contains(&call.toolset);
    let mut tools: Vec<Tool> = (catalog::entries().filter(listed))
        .filter(|entry| call.caller.permit(&entry.spec).is_ok())
        .map(|entry| describe(entry.spec.name, entry, schema::published(entry.input_schema(), brief)))
        .collect();
    match call.toolset {
        Toolset::TaskFlow => tools.extend(taskflow::tools(&call.caller)),
        Toolset::Shrimp => tools.iter_mut().for_each(shrimp::number_the_priorities),
        _ => {}
    }
    // Some clients try the first tool to see whether the server works.
    tools.sort_by_key(|tool| tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) != Some(true));
    tools
}

pub(super) fn describe(name: &'static str, entry: &'static Entry, mut schema: Arguments) -> Tool {
    // AutoGen loads no tool at all if one argument lacks a type. Any JSON is accepted all the same.
    let properties = schema
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Arguments::values_mut);
    properties
        .filter(|property| property.get("type").is_none())
        .for_each(|untyped| untyped["type"] = "string".into());
    // A hint that is left out has the protocol's default: not read-only.
    let hints = match entry.spec.effect {
        Effect::Read => ToolAnnotations::new().read_only(true),
        _ => ToolAnnotations::new().destructive(entry.spec.destructive),
    };
    Tool::new(name, entry.description(), schema).with_annotations(hints)
}

pub(super) async fn call(call: &mut Call, name: &str, arguments: Arguments) -> Result<ToolResult, ErrorData> {
    if !matches!(call.toolset, Toolset::Worker | Toolset::TaskDriver) && call.caller.lease.is_none() {
        activity::look_for_notifications(call);
    }
    let answer = match (catalog::find(name), taskflow::find(name)) {
        (Some(entry), _) => call.dispatch(entry, arguments).await,
        (None, Some(renamed)) => renamed.dispatch(call, arguments).await,
        (None, None) => {
            return Err(ErrorData::invalid_params(
                format!("Unknown tool: {}", text::excerpt(name, 60)),
                None,
            ));
        }
    };
    Ok(match answer {
        Ok(answer) => success(call, answer, activity::take_notifications(call).await),
        Err(error) => failure(error),
    }?)
}

fn success(call: &Call, mut answer: Box<RawValue>, news: Option<Notifications>) -> Result<ToolResult> {
    if call.toolset == Toolset::Shrimp {
        answer = edit(&answer, shrimp::present_tasks)?;
    }
    let mut content = vec![ContentBlock::text(answer.get())];
    if let Some(news) = news {
        content.push(ContentBlock::text(news.to_string()));
        let news = serde_json::to_value(news)?;
        answer = edit(&answer, |answer| answer["notifications"] = news)?;
    }
    Ok(ToolResult { content, structured_content: Some(answer), is_error: None })
}

fn edit(answer: &RawValue, change: impl FnOnce(&mut Value)) -> Result<Box<RawValue>> {
    let mut answer = serde_json::from_str(answer.get())?;
    change(&mut answer);
    Ok(serde_json::value::to_raw_value(&answer)?)
}

fn failure(error: Error) -> Result<ToolResult> {
    let text = serde_json::to_string(&ErrorBody { error })?;
    Ok(ToolResult { content: vec![ContentBlock::text(text)], structured_content: None, is_error: Some(true) })
}
