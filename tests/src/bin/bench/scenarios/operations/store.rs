//! A store as uneven as real ones get. Its parts grow with its size.

use futures::future::join_all;
use taskyard_tests::{Client, Endpoint, Value, json, plain_task, queue_tasks};

use crate::load::{agents, claim_and_complete};
use crate::scenarios::typical_task;

/// Where nearly all the tasks are.
pub const PROJECT: &str = "work";
/// A task with many dependents and comments.
pub const HUB: &str = "work/1";
/// A task with many subtasks.
pub const PARENT: &str = "work/2";
/// The start of a long chain of dependencies.
pub const CHAIN_START: &str = "work/3";

pub struct Store {
    pub client: Client,
    pub size: usize,
    pub chain_end: String,
    /// Its instructions take 100 KB.
    pub long_task: String,
}

impl Store {
    pub async fn fill(server: &Endpoint, size: usize) -> Self {
        let admin = server.admin();
        for number in 0..=size / 1000 {
            queue_tasks(&admin.in_project(&format!("side-{number}")), 5, plain_task).await;
            admin.ok("create_actor", json!({ "name": format!("member-{number}") })).await;
        }
        let client = admin.in_project(PROJECT);
        queue_tasks(&client, 3, |_| json!({ "title": "A landmark", "hold": true })).await;
        let mut chain_end = CHAIN_START.to_owned();
        for start in (0..size / 20).step_by(1000) {
            let link = |number: usize| {
                let previous = number.checked_sub(1).map_or(chain_end.clone(), |key| format!("link-{key}"));
                json!({ "key": format!("link-{number}"), "title": "A link", "dependsOn": [previous] })
            };
            chain_end = queue_tasks(&client, (size / 20 - start).min(1000), link).await.pop().unwrap();
        }
        queue_tasks(&client, size / 200, |_| json!({ "title": "A dependent", "dependsOn": [HUB] })).await;
        queue_tasks(&client, size / 200, |_| json!({ "title": "A part", "parentId": PARENT, "hold": true })).await;
        for _ in 0..size / 200 {
            client.ok("add_comment", json!({ "taskId": HUB, "body": "Still waiting for the design." })).await;
        }
        let long_task = queue_tasks(&client, size, varied_task).await.swap_remove(0);
        let work = async |mut wire| {
            for _ in 0..size / 100 {
                claim_and_complete(&mut wire).await;
            }
        };
        join_all(agents(&client, 10).await.into_iter().map(work)).await;
        Self { client, size, chain_end, long_task }
    }
}

fn varied_task(number: usize) -> Value {
    let mut task = typical_task(number);
    task["priority"] = json!(["low", "medium", "high"][number % 3]);
    task["tags"] = json!([format!("area-{}", number % 20)]);
    task["batchId"] = json!(format!("batch-{}", number / 5000));
    let mut every = |period: usize, field: &str, value: Value| {
        if number.is_multiple_of(period) {
            task[field] = value;
        }
    };
    every(4, "dueAt", json!(format!("2040-{:02}-{:02}T00:00:00Z", 1 + number % 11, 1 + number % 27)));
    every(7, "locks", json!([format!("src/module_{number}.rs")]));
    every(11, "assignee", json!("@me"));
    every(500, "instructions", json!("A long account of what went wrong. ".repeat(3000)));
    task
}
