//! The steps that most tests take on the way to what they check.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub use taskyard_tests::*;

pub trait Steps {
    /// Makes a task from its fields, or from a title alone, and gives its ref.
    async fn add(&self, task: impl Into<Value>) -> String;
    async fn task(&self, task: &str) -> Value;
    async fn status(&self, task: &str) -> Value;
    /// The refs that `list_tasks` gives for a filter.
    async fn listed(&self, filter: Value) -> Vec<String>;
    async fn claim(&self) -> Value;
    /// Claims one task by its ref.
    async fn take(&self, task: &str) -> Value;
    /// The details of a claim that must get nothing.
    async fn idle(&self) -> Value;
    async fn complete(&self, claim: &Value) -> Value;
    async fn fail(&self, claim: &Value) -> Value;
    async fn release(&self, claim: &Value) -> Value;
    /// Claims and completes one task.
    async fn finish(&self, task: &str) -> Value;
    async fn transition(&self, task: &str, name: &str) -> Value;
    /// The error of a call that must fail with this code.
    async fn refused(&self, tool: &str, arguments: Value, code: &str) -> Value;
    /// A new agent at the same URL.
    async fn agent(&self, role: &str) -> Actor;
}

impl Steps for Client {
    async fn add(&self, task: impl Into<Value>) -> String {
        let task = task.into();
        let fields = if task.is_string() { json!({ "title": task }) } else { task };
        ref_of(&self.ok("create_task", fields).await)
    }

    async fn task(&self, task: &str) -> Value {
        self.ok("get_task", json!({ "taskId": task })).await["task"].take()
    }

    async fn status(&self, task: &str) -> Value {
        self.task(task).await["status"].take()
    }

    async fn listed(&self, filter: Value) -> Vec<String> {
        each(&self.ok("list_tasks", filter).await["tasks"], "ref")
    }

    async fn claim(&self) -> Value {
        self.ok("get_next_task", json!({})).await
    }

    async fn take(&self, task: &str) -> Value {
        self.ok("execute_task", json!({ "taskId": task })).await
    }

    async fn idle(&self) -> Value {
        self.refused("get_next_task", json!({}), "NO_TASKS_AVAILABLE").await["details"].take()
    }

    async fn complete(&self, claim: &Value) -> Value {
        let result = format!("The result of {}.", ref_of(claim));
        self.ok("complete_task", json!({ "leaseId": claim["leaseId"], "result": result })).await["task"]
            .take()
    }

    async fn fail(&self, claim: &Value) -> Value {
        self.ok("fail_task", json!({ "leaseId": claim["leaseId"], "error": "It broke" })).await["task"].take()
    }

    async fn release(&self, claim: &Value) -> Value {
        self.ok("release_task", json!({ "leaseId": claim["leaseId"] })).await["task"].take()
    }

    async fn finish(&self, task: &str) -> Value {
        self.complete(&self.take(task).await).await
    }

    async fn transition(&self, task: &str, name: &str) -> Value {
        self.ok("transition_task", json!({ "taskId": task, "transition": name })).await["task"].take()
    }

    async fn refused(&self, tool: &str, arguments: Value, code: &str) -> Value {
        let error = self.err(tool, arguments.clone()).await;
        assert_eq!(error["code"], code, "{tool} {:.500} gave {error}", arguments.to_string());
        error
    }

    async fn agent(&self, role: &str) -> Actor {
        Actor::new(self, json!({ "name": unique("bot"), "type": "ai_agent", "role": role })).await
    }
}

pub struct Actor {
    pub name: String,
    client: Client,
}

impl Actor {
    pub async fn new(admin: &Client, fields: Value) -> Self {
        let made = admin.ok("create_actor", fields).await;
        Self { name: text(&made["actor"]["name"]).into(), client: admin.with_key(text(&made["apiKey"])) }
    }
}

impl Deref for Actor {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// A project on a server whose clock the test moves.
pub async fn on_a_clock(config: Value) -> (InProcess, Project) {
    let server = InProcess::start(&[]).await;
    let project = Project::on(&server, json!({ "config": config })).await;
    (server, project)
}

pub fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

/// A name that no other test on the shared server has.
pub fn unique(stem: &str) -> String {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    format!("{stem}{}x", MADE.fetch_add(1, Ordering::Relaxed))
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list"))
}

/// One text field of each item in a list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    items(list).iter().map(|item| text(&item[field]).to_owned()).collect()
}

#[track_caller]
pub fn ref_of(reply: &Value) -> String {
    text(&reply["task"]["ref"]).to_owned()
}

#[track_caller]
pub fn millis(time: &Value) -> i64 {
    serde_json::from_value::<taskyard_core::Timestamp>(time.clone()).unwrap().millis()
}

/// `base` with the fields of `more` added.
pub fn with(base: &Value, more: Value) -> Value {
    let mut merged = base.as_object().unwrap().clone();
    merged.extend(more.as_object().unwrap().clone());
    merged.into()
}

/// Checks the fields that `expected` names, at any depth. A null stands for a field that is absent.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(_), Value::Object(fields)) => {
                fields.iter().all(|(name, field)| has(&actual[name], field))
            }
            (Value::Array(ours), Value::Array(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| has(ours, theirs))
            }
            _ => actual == expected,
        }
    }
    assert!(has(actual, &expected), "expected {expected}\n  within {:.3000}", actual.to_string());
}

/// Checks that the words are somewhere in a reply, where its layout is not part of the promise.
#[track_caller]
pub fn assert_says(reply: &Value, words: &str) {
    assert!(reply.to_string().contains(words), "{words:?} is not in {:.3000}", reply.to_string());
}

#[track_caller]
pub fn assert_omits(reply: &Value, words: &str) {
    assert!(!reply.to_string().contains(words), "{words:?} is in {:.3000}", reply.to_string());
}

/// The bound on a tool's result, unless the caller asks for more.
#[track_caller]
pub fn assert_bounded(reply: &Value) {
    let size = reply.to_string().chars().count();
    assert!(size <= 25_000, "the reply has {size} characters");
}
