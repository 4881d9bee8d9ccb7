//! A statement's rows, and how serde turns them into structs.
//!
//! Columns map to fields by name. A NULL column counts as a missing field, integers serve as booleans,
//! and a text column that is read as a list, map, struct or [`Json`] is parsed as JSON.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize, forward_to_deserialize_any};

use super::Value;
use crate::{Error, Result, text};

#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub columns: Arc<[String]>,
    pub rows: Vec<Vec<Value>>,
}

impl Rows {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn all<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.rows.iter().map(|row| self.decode(row)).collect()
    }

    pub fn first<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.rows.first().map(|row| self.decode(row)).transpose()
    }

    /// The row of a statement that always yields one.
    pub fn one<T: DeserializeOwned>(&self) -> Result<T> {
        self.first()?.ok_or_else(|| Error::internal("a statement yielded no row"))
    }

    /// The first column of every row.
    pub fn column<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.rows.iter().filter_map(|row| row.first()).map(|value| Ok(T::deserialize(value)?)).collect()
    }

    /// The first column of the first row, or NULL if there is none.
    pub fn scalar<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(self.rows.first().and_then(|row| row.first()).unwrap_or(&Value::Null))?)
    }

    fn decode<T: DeserializeOwned>(&self, row: &[Value]) -> Result<T> {
        Ok(T::deserialize(MapDeserializer::<_, serde_json::Error>::new(self.fields(row)))?)
    }

    /// Apart from `decode`, so that it is compiled once and not for each type.
    fn fields<'a>(&'a self, row: &'a [Value]) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.columns.iter().map(String::as_str).zip(row).filter(|(_, value)| **value != Value::Null)
    }
}

/// Any JSON value. In a text column it is the parsed text, where a bare `serde_json::Value` would be a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "Text or JSON")]
pub struct Json(pub serde_json::Value);

impl Json {
    /// The value as a person would read it: a string bare, anything else as JSON.
    pub fn to_text(&self) -> Cow<'_, str> {
        self.0.as_str().map_or_else(|| self.0.to_string().into(), Cow::Borrowed)
    }

    /// Itself if its text has at most `chars` characters, and otherwise the start of that text.
    pub fn shortened(self, chars: usize) -> Self {
        match text::excerpt(&self.to_text(), chars) {
            Cow::Borrowed(_) => self,
            Cow::Owned(start) => Self(start.into()),
        }
    }
}

impl<'de> IntoDeserializer<'de, serde_json::Error> for &'de Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! parse_text_as_json {
    ($($method:ident($($argument:ident: $type:ty),*))+) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> serde_json::Result<V::Value> {
            match self {
                Value::Text(text) => serde_json::Deserializer::from_str(text).$method($($argument,)* visitor),
                other => other.deserialize_any(visitor),
            }
        }
    )+};
}

impl<'de> Deserializer<'de> for &'de Value {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        match self {
            Value::Null => visitor.visit_unit(),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Real(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_bool(!matches!(self, Value::Null | Value::Integer(0)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        if *self == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    parse_text_as_json! {
        deserialize_seq()
        deserialize_map()
        deserialize_newtype_struct(name: &'static str)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        enum identifier ignored_any
    }
}
