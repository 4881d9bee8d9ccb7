//! Makes calls through one interface, and keeps the time that each took.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use reqwest::Method;
use taskyard_core::catalog;
use taskyard_tests::{ADMIN_KEY, Client, Value, taskyard};

use super::store::PROJECT;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interface {
    Mcp,
    Rest,
    CommandLine,
    Pages,
}

pub struct Visitor {
    interface: Interface,
    client: Client,
    pub called: BTreeSet<&'static str>,
    pub times: BTreeMap<String, Vec<Duration>>,
}

impl Visitor {
    pub fn new(interface: Interface, client: &Client) -> Self {
        Self { interface, client: client.clone(), called: BTreeSet::new(), times: BTreeMap::new() }
    }

    /// The answer to a call that must succeed. `label` is an operation's name, then whatever tells this use apart.
    pub async fn call(&mut self, label: &'static str, arguments: Value) -> Value {
        self.attempt(label, arguments).await.unwrap_or_else(|error| panic!("{label}: {error}"))
    }

    /// Times a call that must be refused.
    pub async fn refused(&mut self, label: &'static str, arguments: Value) {
        assert!(self.attempt(label, arguments).await.is_err(), "{label} succeeded");
    }

    pub async fn page(&mut self, label: &str, path: &str) {
        let started = Instant::now();
        let response = self.client.request(Method::GET, path).send().await.unwrap();
        assert!(response.status().is_success(), "{path}: {}", response.status());
        response.bytes().await.unwrap();
        self.times.entry(label.into()).or_default().push(started.elapsed());
    }

    async fn attempt(&mut self, label: &'static str, mut arguments: Value) -> Result<Value, Value> {
        let entry = catalog::find(label.split(' ').next().unwrap()).unwrap();
        let has_subject = ["projectId", "taskId", "leaseId"].iter().any(|name| arguments.get(name).is_some());
        if !has_subject && entry.input_schema()["properties"].get("projectId").is_some() {
            arguments["projectId"] = PROJECT.into();
        }
        self.called.insert(entry.spec.name);
        let started = Instant::now();
        let answer = match self.interface {
            Interface::Mcp => self.client.call(entry.spec.name, arguments).await,
            Interface::Rest | Interface::Pages => self.over_rest(&entry.spec.route, arguments).await,
            Interface::CommandLine => self.by_command(entry.spec.name, &arguments),
        };
        self.times.entry(label.into()).or_default().push(started.elapsed());
        answer
    }

    async fn over_rest(&self, (method, route): &(Method, &str), mut arguments: Value) -> Result<Value, Value> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let fields = arguments.as_object_mut().unwrap();
        let segments = route.split('/').map(|segment| match segment.strip_prefix('{') {
            Some(name) => text(&fields.remove(name.trim_end_matches('}')).unwrap()).replace('/', "%2F"),
            None => segment.to_owned(),
        });
        let request = self.client.request(method.clone(), &format!("/api{}", segments.collect::<Vec<_>>().join("/")));
        let request = if [Method::GET, Method::DELETE].contains(method) {
            request.query(&fields.iter().map(|(name, value)| (name, text(value))).collect::<Vec<_>>())
        } else {
            request.json(fields)
        };
        let response = request.send().await.unwrap();
        let (status, body) = (response.status(), response.json().await.unwrap());
        if status.is_success() { Ok(body) } else { Err(body) }
    }

    fn by_command(&self, tool: &str, arguments: &Value) -> Result<Value, Value> {
        let mut command = taskyard();
        command.args(["call", tool, &arguments.to_string(), "--url", &self.client.server.url("")]);
        let output = command.env("TASKYARD_API_KEY", ADMIN_KEY).output().unwrap();
        if output.status.success() {
            Ok(serde_json::from_slice(&output.stdout).unwrap())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }
}
