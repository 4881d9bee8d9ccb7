//! A request's path, query, body and `Idempotency-Key`, gathered into one operation's arguments.

use axum::extract::{FromRequestParts, RawPathParams};
use http::request::Parts;
use serde_json::Value;

use super::IDEMPOTENCY_KEY;
use crate::catalog::schema::REQUEST_ID;
use crate::catalog::{Arguments, query_arguments};
use crate::{Error, Result, text};

pub(super) async fn of_url(parts: &mut Parts) -> Result<Arguments> {
    let mut arguments = query_arguments(parts.uri.query().unwrap_or_default());
    let placeholders = RawPathParams::from_request_parts(parts, &()).await;
    for (name, value) in &placeholders.map_err(|_| Error::invalid("The path is not valid UTF-8."))? {
        add(&mut arguments, name, value.into())?;
    }
    Ok(arguments)
}

/// `?project=` is no argument: as on an MCP URL, it stands in wherever a project is left out.
pub(super) fn take_project(arguments: &mut Arguments) -> Result<Option<String>> {
    match arguments.shift_remove("project") {
        Some(Value::String(project)) => Ok(Some(project).filter(|name| !name.is_empty())),
        Some(_) => Err(Error::invalid("project is given twice. Give it once.")),
        None => Ok(None),
    }
}

pub(super) fn add_body(arguments: &mut Arguments, bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    let fields: Arguments = serde_json::from_slice(bytes).map_err(|cause| {
        Error::invalid(format!("The body must be a JSON object: {}.", text::excerpt(&cause.to_string(), 200)))
    })?;
    fields.into_iter().try_for_each(|(name, value)| add(arguments, &name, value))
}

pub(super) fn add_request_id(arguments: &mut Arguments, parts: &Parts) -> Result<()> {
    let Some(key) = parts.headers.get(IDEMPOTENCY_KEY) else { return Ok(()) };
    let key = key.to_str().map_err(|_| Error::invalid(format!("{IDEMPOTENCY_KEY} must be ASCII.")))?;
    add(arguments, REQUEST_ID, key.into())
}

fn add(arguments: &mut Arguments, name: &str, value: Value) -> Result<()> {
    // What came from the URL is text, even where the body has the same value as a number.
    let differs = |earlier: &Value| *earlier != value && earlier.as_str() != Some(&value.to_string());
    if arguments.get(name).is_some_and(differs) {
        let name = text::excerpt(name, 60);
        return Err(Error::invalid(format!("{name} is given twice, with different values. Give it once.")));
    }
    arguments.insert(name.to_owned(), value);
    Ok(())
}
