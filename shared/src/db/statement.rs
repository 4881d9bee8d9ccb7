//! SQL text with its named parameters.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

#[derive(Clone, Debug)]
pub struct Statement {
    pub sql: Cow<'static, str>,
    /// Shared, since the statements of a batch often differ only in their SQL.
    params: Arc<Vec<(&'static str, Value)>>,
}

pub fn sql(text: impl Into<Cow<'static, str>>) -> Statement {
    Statement { sql: text.into(), params: Arc::new(Vec::with_capacity(16)) }
}

impl Statement {
    /// Binds `:name`. A parameter that the SQL does not use is ignored, and a later binding wins.
    pub fn bind(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        Arc::make_mut(&mut self.params).push((name, value.into()));
        self
    }

    /// Binds `:name` to JSON text, or to NULL where the value is JSON's `null`.
    pub fn bind_json(self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Self {
        self.bind(name, serde_json::to_string(value).ok().filter(|text| text != "null"))
    }

    /// Other SQL with the same parameters.
    pub fn with_sql(&self, text: impl Into<Cow<'static, str>>) -> Self {
        Self { sql: text.into(), params: self.params.clone() }
    }

    pub fn param(&self, name: &str) -> Option<&Value> {
        self.params.iter().rev().find(|(bound, _)| *bound == name).map(|(_, value)| value)
    }

    /// The bound parameters that the SQL mentions, once each.
    pub(super) fn used_params(&self) -> Vec<(&str, &Value)> {
        let mut names: Vec<&str> = (self.sql.match_indices(':'))
            .map(|(start, _)| {
                let rest = &self.sql[start + 1..];
                let length =
                    rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
                &self.sql[start..=start + length]
            })
            .collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| Some((name, self.param(name)?))).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

macro_rules! from_integer {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Value {
            fn from(number: $integer) -> Self {
                Self::Integer(number.try_into().unwrap_or(i64::MAX))
            }
        }
    )+};
}

from_integer!(u64, usize);

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Clone + Into<Self>> From<&T> for Value {
    fn from(value: &T) -> Self {
        value.clone().into()
    }
}
