//! Eight agents on one graph of tasks with locks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::queue::steps::*;

const TASKS: usize = 500;
const PATHS: [&str; 9] = [
    "src/auth",
    "src/auth/login.rs",
    "src/auth/keys.rs",
    "src/authors",
    "src/db",
    "src/db/pool.rs",
    "docs",
    "ci",
    "src",
];

struct Node {
    needs: BTreeSet<usize>,
    locks: Vec<&'static str>,
}

/// An agent notes its start after its claim and its end before its report, so any overlap here was real.
#[derive(Default)]
struct Log {
    running: BTreeMap<usize, Vec<&'static str>>,
    ended: BTreeSet<usize>,
    most_at_once: usize,
}

fn graph() -> Vec<Node> {
    let mut random = StdRng::seed_from_u64(5);
    let node = |n: usize| Node {
        needs: (0..random.random_range(0..=n.min(3))).map(|_| random.random_range(0..n)).collect(),
        locks: (0..random.random_range(0..3)).map(|_| PATHS[random.random_range(0..PATHS.len())]).collect(),
    };
    (0..TASKS).map(node).collect()
}

impl Log {
    fn start(&mut self, number: usize, node: &Node) {
        assert!(node.needs.is_subset(&self.ended), "{number} started before its dependencies ended");
        for (held, wanted) in self
            .running
            .values()
            .flatten()
            .flat_map(|held| node.locks.iter().map(move |wanted| (held, wanted)))
        {
            assert!(
                held.split('/').zip(wanted.split('/')).any(|(a, b)| a != b),
                "{wanted} ran beside {held}"
            );
        }
        assert!(self.running.insert(number, node.locks.clone()).is_none(), "{number} ran twice at once");
        self.most_at_once = self.most_at_once.max(self.running.len());
    }

    fn end(&mut self, number: usize) {
        self.running.remove(&number);
        assert!(self.ended.insert(number), "{number} was done twice");
    }
}

async fn work(agent: Actor, graph: &[Node], log: &Mutex<Log>) {
    while log.lock().unwrap().ended.len() < TASKS {
        let claim = match agent.call("get_next_task", json!({ "waitSeconds": 1 })).await {
            Err(error) if error["code"] == "NO_TASKS_AVAILABLE" => {
                let idle = &error["details"];
                assert!(
                    idle["running"] != 0 || idle["blocked"] == 0 && idle["lockedOut"] == 0,
                    "the graph is stuck: {error}"
                );
                continue;
            }
            claim => claim.unwrap(),
        };
        let number: usize = text(&claim["task"]["title"]).parse().unwrap();
        log.lock().unwrap().start(number, &graph[number]);
        for need in &graph[number].needs {
            assert_says(&claim["fromOthers"], &format!("/{}.\"", need + 1));
        }
        // The round trip is the work, during which the others claim.
        agent.ok("extend_task_lease", json!({ "leaseId": claim["leaseId"] })).await;
        log.lock().unwrap().end(number);
        agent.complete(&claim).await;
    }
}

#[tokio::test]
async fn no_task_starts_before_its_dependencies_end_or_beside_an_overlapping_lock() {
    let (project, graph, log) = (Project::new().await, graph(), Mutex::default());
    let task = |n: usize| {
        let needs: Vec<_> = graph[n].needs.iter().map(|need| format!("t{need}")).collect();
        json!({
            "key": format!("t{n}"),
            "title": n,
            "dependsOn": needs,
            "locks": graph[n].locks,
            "priority": n % 5,
        })
    };
    queue_tasks(&project, TASKS, task).await;
    let agents =
        (0..8).map(async |_| work(project.at("/mcp/worker").agent("worker").await, &graph, &log).await);
    futures::future::join_all(agents).await;

    assert_eq!(project.ok("get_project_stats", json!({})).await["completed"], TASKS);
    assert!(log.lock().unwrap().most_at_once > 1, "the agents never worked side by side");
}
