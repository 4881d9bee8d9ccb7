//! Reading other tools' JSON.

use std::fmt;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::source::Source;

/// The fields of an object that its reader has no use for.
pub type Rest = Map<String, Value>;

/// An id, which tools write now as a number and now as a string.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a number or a string")]
pub enum Id {
    Whole(i64),
    Real(f64),
    Text(String),
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => number.fmt(formatter),
            Self::Real(number) => number.fmt(formatter),
            Self::Text(text) => text.trim().fmt(formatter),
        }
    }
}

/// Reads an object in which a null or empty field counts as missing. `place` says where it is, if it is wrong.
pub fn object<T: DeserializeOwned>(mut value: Value, place: impl fmt::Display) -> Result<T> {
    if let Value::Object(fields) = &mut value {
        fields.retain(|_, field| !is_empty(field));
    }
    serde_path_to_error::deserialize(value).with_context(|| place.to_string())
}

/// The items of the list at `value`, each with its place.
pub fn items(value: Value, name: &str) -> Result<impl Iterator<Item = (String, Value)>> {
    let items: Vec<Value> =
        serde_json::from_value(value).with_context(|| format!("{name} must be a list"))?;
    Ok(items.into_iter().enumerate().map(move |(index, item)| (format!("{name}[{index}]"), item)))
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

impl Source {
    /// Reports the fields that are left over, other than the tool's own `bookkeeping`.
    pub fn leave_out(&mut self, key: &str, rest: &Rest, bookkeeping: &[&str]) {
        for field in rest.keys().filter(|field| !bookkeeping.contains(&field.as_str())) {
            self.notes.add(format!("The field {field:?} has no counterpart, so it is left out."), key);
        }
    }
}
