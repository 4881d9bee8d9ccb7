//! Agents that work a queue through any fault, and remember what they were told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::process::PATIENCE;
use crate::{Client, WatchedDatabase};

/// Queues `count` tasks, each with the fields that `task` gives for its number, and returns their refs.
pub async fn queue_tasks(client: &Client, count: usize, task: impl Fn(usize) -> Value) -> Vec<String> {
    let mut refs = Vec::new();
    for start in (0..count).step_by(1000) {
        let tasks: Vec<Value> = (start..count.min(start + 1000)).map(&task).collect();
        let made = client.ok("create_tasks", json!({ "tasks": tasks })).await;
        refs.extend(made["tasks"].as_array().unwrap().iter().map(ref_of));
    }
    refs
}

pub fn plain_task(number: usize) -> Value {
    json!({ "title": format!("Task {number}") })
}

/// Every write that the server acknowledged.
#[derive(Clone, Default)]
pub struct History {
    pub created: BTreeSet<String>,
    /// The result that each task was completed with.
    pub completed: BTreeMap<String, String>,
}

pub struct Fleet {
    agents: JoinSet<()>,
    shared: Arc<Shared>,
}

struct Shared {
    history: watch::Sender<History>,
    creating: AtomicBool,
    /// Agents are spread over these, and go on to the next when one fails.
    servers: Vec<Client>,
}

impl Fleet {
    /// Queues `tasks` and works them all.
    pub async fn drain(servers: &[Client], agents: usize, tasks: usize) -> History {
        let created = queue_tasks(&servers[0], tasks, plain_task).await.into_iter().collect();
        Self::launch(servers, agents, History { created, ..History::default() }, false).finish().await
    }

    /// Each agent makes a task, then claims and completes one, over and over.
    pub fn start(servers: &[Client], agents: usize) -> Self {
        Self::launch(servers, agents, History::default(), true)
    }

    /// Waits until this many more tasks have been completed.
    pub async fn progress(&mut self, tasks: usize) {
        let mut history = self.shared.history.subscribe();
        let goal = history.borrow().completed.len() + tasks;
        tokio::select! {
            _ = history.wait_for(|history| history.completed.len() >= goal) => {}
            ended = self.agents.join_next() => panic!("an agent stopped: {ended:?}"),
        }
    }

    /// Makes no more tasks, and waits until none is left.
    pub async fn finish(self) -> History {
        self.shared.creating.store(false, Ordering::Relaxed);
        self.agents.join_all().await;
        self.shared.history.borrow().clone()
    }

    fn launch(servers: &[Client], agents: usize, history: History, creating: bool) -> Self {
        let history = watch::Sender::new(history);
        let shared = Arc::new(Shared { history, creating: creating.into(), servers: servers.to_vec() });
        Self { agents: (0..agents).map(|number| work(shared.clone(), number)).collect(), shared }
    }
}

async fn work(fleet: Arc<Shared>, number: usize) {
    let name = format!("agent-{number}");
    for round in 0.. {
        let step = format!("{name}-{round}");
        let creating = fleet.creating.load(Ordering::Relaxed);
        if creating {
            let made = fleet.insist(number, "create_task", json!({ "title": step, "requestId": step })).await;
            let made = ref_of(&made.unwrap()["task"]);
            fleet.history.send_modify(|history| assert!(history.created.insert(made), "a ref was reused"));
        }
        let claim = match fleet.insist(number, "get_next_task", json!({ "agentName": name })).await {
            Err(error) if error["code"] == "NO_TASKS_AVAILABLE" && creating => continue,
            Err(error) if error["code"] == "NO_TASKS_AVAILABLE" => return,
            claim => claim.unwrap(),
        };
        let report = json!({ "leaseId": claim["leaseId"], "result": step });
        fleet.insist(number, "complete_task", report).await.unwrap();
        let task = ref_of(&claim["task"]);
        fleet.history.send_modify(|history| {
            assert_eq!(history.completed.insert(task.clone(), step), None, "{task} was completed twice");
        });
    }
}

impl Shared {
    /// Repeats a call until a server gives an answer other than `UNAVAILABLE`.
    async fn insist(&self, agent: usize, tool: &str, arguments: Value) -> Result<Value, Value> {
        let started = Instant::now();
        for server in self.servers.iter().cycle().skip(agent) {
            match server.try_call(tool, arguments.clone()).await {
                Ok(Err(error)) if error["code"] == "UNAVAILABLE" => {}
                Ok(outcome) => return outcome,
                Err(_) => {}
            }
            assert!(started.elapsed() < PATIENCE, "no server answers {tool}");
            tokio::time::sleep(started.elapsed() / 4).await;
        }
        unreachable!("a fleet has a server")
    }
}

impl History {
    /// Checks that the database holds exactly this history, with one lease and one completion for each task.
    pub async fn verify(&self, database: &WatchedDatabase) {
        assert!(self.created.iter().eq(self.completed.keys()), "not every task was completed");
        let stored = database
            .query(
                "SELECT json_array(p.name || '/' || t.num, t.status, json(o.result),
                        (SELECT count(*) FROM leases WHERE task = t.id),
                        (SELECT count(*) FROM events WHERE task = t.id AND kind = 'task_completed'))
                 FROM tasks t JOIN projects p ON p.id = t.project LEFT JOIN task_outcomes o ON o.task = t.id
                 ORDER BY p.name || '/' || t.num",
            )
            .await;
        let stored: Vec<Vec<Value>> = stored.column().unwrap();
        assert_eq!(stored.len(), self.completed.len());
        for (row, (task, result)) in stored.into_iter().zip(&self.completed) {
            assert_eq!(Value::from(row), json!([task, "completed", result, 1, 1]));
        }
        database.assert_intact().await;
    }
}

fn ref_of(task: &Value) -> String {
    task["ref"].as_str().unwrap().to_owned()
}
