//! What it takes to declare an operation.

use std::sync::OnceLock;

use futures::future::BoxFuture;
use http::Method;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Call, dispatch, schema};
use crate::Result;
use crate::access::Role;
use crate::macros::word_enum;

pub type Arguments = Map<String, Value>;

/// An operation is its input type: the doc comments describe it, and the schema attributes validate it.
pub trait Operation: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const SPEC: Spec;
    type Output: Serialize + JsonSchema + Send;

    /// Runs again from the start if one of its writes turns out to be stale.
    fn run(&self, call: &Call) -> impl Future<Output = Result<Self::Output>> + Send;
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub effect: Effect,
    /// The least role that may call it.
    pub role: Role,
    /// It concerns the whole server, so a credential that is limited to some projects may not call it.
    pub server_wide: bool,
    /// It can overwrite or remove something. Implied by [`Effect::Destroy`].
    pub destructive: bool,
    /// The URLs that list it, besides `/mcp/all`.
    pub toolsets: &'static [Toolset],
    /// Its REST method, and its path under `/api`. A `{placeholder}` is an argument.
    pub route: (Method, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Takes a `requestId`, and must write through [`Call::create`].
    Create,
    /// Moves work forward without overwriting or removing anything.
    Advance,
    /// Overwrites or removes something.
    Destroy,
}

word_enum! {
    /// A list of tools, named by its URL. It narrows only the list: roles decide what may be called.
    pub enum Toolset {
        Main = "main",
        Worker = "worker",
        All = "all",
        TaskDriver = "taskdriver",
        TaskFlow = "taskflow",
        Shrimp = "shrimp",
    }
}

impl Toolset {
    pub fn path(self) -> String {
        if self == Self::Main { "/mcp".to_owned() } else { format!("/mcp/{self}") }
    }
}

impl Spec {
    pub const fn new(name: &'static str, effect: Effect, role: Role, route: (Method, &'static str)) -> Self {
        Self {
            name,
            effect,
            role,
            server_wide: false,
            destructive: matches!(effect, Effect::Destroy),
            toolsets: &[],
            route,
        }
    }

    pub const fn listed(mut self, toolsets: &'static [Toolset]) -> Self {
        self.toolsets = toolsets;
        self
    }

    pub const fn destructive(mut self) -> Self {
        self.destructive = true;
        self
    }

    pub const fn server_wide(mut self) -> Self {
        self.server_wide = true;
        self
    }
}

/// An operation with its types erased.
pub struct Entry {
    pub spec: Spec,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    raw_input_schema: fn(&mut SchemaGenerator) -> Schema,
    input_schema: OnceLock<Value>,
    pub(super) run: for<'a> fn(&'a Call, Arguments) -> BoxFuture<'a, Result<Box<RawValue>>>,
}

impl Entry {
    pub const fn of<O: Operation>() -> Self {
        Self {
            spec: O::SPEC,
            output_schema: SchemaGenerator::subschema_for::<O::Output>,
            raw_input_schema: O::json_schema,
            input_schema: OnceLock::new(),
            run: |call, arguments| {
                Box::pin(async move {
                    Ok(serde_json::value::to_raw_value(&dispatch::run::<O>(call, arguments).await?)?)
                })
            },
        }
    }

    /// Every argument, with the marks that [`schema`] describes. Built on first use, to spare a cold Worker.
    pub fn input_schema(&self) -> &Value {
        self.input_schema.get_or_init(|| schema::for_input(self.raw_input_schema, self.spec.effect))
    }

    pub fn description(&self) -> &str {
        self.input_schema()["description"].as_str().unwrap_or_default()
    }
}
