//! Random operations from a seed, with the design's rules checked after each.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::recount::Snapshot;
use crate::queue::steps::*;

const STEPS: usize = 400;

struct Dice {
    random: StdRng,
    projects: [String; 2],
    tasks: Vec<Value>,
    leases: Vec<Value>,
}

impl Dice {
    fn one_of(&mut self, choices: Value) -> Value {
        items(&choices).choose(&mut self.random).cloned().unwrap_or_default()
    }

    /// Keeping to the latest few makes operations meet on the same tasks.
    fn task(&mut self) -> Value {
        self.one_of(json!(self.tasks[self.tasks.len().saturating_sub(8)..]))
    }

    fn lease(&mut self) -> Value {
        self.one_of(json!(self.leases[self.leases.len().saturating_sub(3)..]))
    }

    fn fields(&mut self) -> Value {
        json!({
            "title": "Work",
            "priority": self.random.random_range(0..5),
            "tags": self.one_of(json!([[], ["a"], ["a", "b"]])),
            "locks": self.one_of(json!([[], [], ["src"], ["src/lib.rs"], ["docs"]])),
            "hold": self.random.random_ratio(1, 10),
            "review": self.random.random_ratio(1, 5).then_some("agent"),
        })
    }

    fn operation(&mut self, workflow: &Value) -> (&'static str, Value) {
        let (task, other, project) = (self.task(), self.task(), self.one_of(json!(self.projects)));
        let transitions = json!(["start", "submit", "approve", "reject", "complete", "cancel", "reopen"]);
        match self.random.random_range(0..36) {
            0..2 => ("create_task", with(&self.fields(), json!({ "projectId": project }))),
            2 => ("create_task", with(&self.fields(), json!({ "projectId": project, "dependsOn": task }))),
            3 => (
                "split_tasks",
                json!({
                    "taskId": task,
                    "subtasks": [self.fields(), self.fields()],
                    "mode": self.one_of(json!(["append", "replace"])),
                }),
            ),
            4 => (
                "create_task",
                with(
                    &self.fields(),
                    json!({ "parentId": task, "dependsOn": self.one_of(json!([null, other])) }),
                ),
            ),
            5..7 => ("get_next_task", json!({ "projectId": project })),
            7 => ("get_next_task", json!({ "projectId": project, "state": "review" })),
            8..12 => ("execute_task", json!({ "taskId": task })),
            12..16 => ("complete_task", json!({ "leaseId": self.lease() })),
            16 => (
                "fail_task",
                json!({ "leaseId": self.lease(), "error": "No", "canRetry": self.random.random_bool(0.5) }),
            ),
            17 => ("release_task", json!({ "leaseId": self.lease() })),
            18 => ("ask_question", json!({ "leaseId": self.lease(), "question": "Why?" })),
            19 => ("answer_question", json!({ "taskId": task, "answer": "Because" })),
            20..24 => ("transition_task", json!({ "taskId": task, "transition": self.one_of(transitions) })),
            24 => ("update_task", with(&self.fields(), json!({ "taskId": task }))),
            25 => (
                "update_task",
                json!({
                    "taskId": task,
                    "status": self.one_of(json!(["queued", "running", "review", "completed", "failed"])),
                }),
            ),
            26..28 => ("add_dependency", json!({ "taskId": task, "dependsOn": other })),
            28 => ("update_task", json!({ "taskId": task, "clear": ["dependsOn"] })),
            29 => ("delete_task", json!({ "taskId": task })),
            30 => ("restore_task", json!({ "taskId": task })),
            31 => ("retry_task", json!({ "taskId": task })),
            32 => ("move_tasks", json!({ "taskIds": [task], "toProjectId": project })),
            33 => (
                "bulk_update",
                json!({
                    "projectId": project,
                    "taskIds": [task, other],
                    "action": self.one_of(json!(["retry", "cancel", "delete"])),
                }),
            ),
            34 => (
                "verify_task",
                json!({
                    "taskId": task,
                    "agentName": self.one_of(json!([null, "reviewer"])),
                    "criteria": [{ "evidence": "Seen", "passed": self.random.random_bool(0.5) }],
                }),
            ),
            _ => {
                let states = json!(["backlog", "in_progress", "review", "done", "cancelled"]);
                let mapping = json!({ text(&self.one_of(states.clone())): self.one_of(states) });
                ("set_workflow", json!({ "projectId": project, "workflow": workflow, "mapping": mapping }))
            }
        }
    }
}

/// What must hold between the tasks before and after one call.
fn faults_of_change(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let mut faults = Vec::new();
    for (id, new) in &after.0 {
        let old = before.0.get(id);
        let has_changed = old.is_none_or(|old| {
            (&old.status, &old.state, &old.reference) != (&new.status, &new.state, &new.reference)
        });
        if has_changed && new.events == old.map_or(0, |old| old.events) {
            faults.push(format!("no event tells of {old:?} becoming {new:?}"));
        }
        let was_unstarted = old.is_some_and(|old| {
            ["queued", "blocked", "waiting", "failed"].contains(&&*old.status) && old.state == "backlog"
        });
        let is_blocked = |tasks: &Snapshot| tasks.is_gated(*id) || tasks.has_open_subtasks(*id);
        if was_unstarted
            && ["running", "completed"].contains(&&*new.status)
            && is_blocked(before)
            && is_blocked(after)
        {
            faults.push(format!("a blocked task went ahead: {new:?}"));
        }
    }
    faults
}

async fn run(seed: u64) {
    let (server, project) = on_a_clock(json!({ "defaultMaxRetries": 1 })).await;
    let other = Project::on(&server, json!({ "config": { "maxRunning": 2, "retryDelaySeconds": 60 } })).await;
    let workflow = project.ok("get_workflow", json!({})).await["workflow"].take();
    let projects = [project.name.clone(), other.name];
    let mut dice =
        Dice { random: StdRng::seed_from_u64(seed), projects, tasks: Vec::new(), leases: Vec::new() };
    let (admin, mut before, mut accepted) =
        (server.admin(), Snapshot::default(), BTreeMap::<_, usize>::new());

    for step in 0..STEPS {
        if step % 50 == 49 {
            server.advance(minutes(31));
        }
        let (tool, arguments) = dice.operation(&workflow);
        let outcome = admin.call(tool, arguments.clone()).await;
        let after = Snapshot::of(&server.database).await;
        let mut faults = [after.faults(&server.database).await, faults_of_change(&before, &after)].concat();
        match &outcome {
            Ok(reply) => {
                dice.leases.extend(reply.get("leaseId").cloned());
                *accepted.entry(tool).or_default() += 1;
            }
            Err(error) if error["code"] == "EXECUTION_FAILED" => faults.push("the server failed".into()),
            // A claim recovers lapsed leases even when it then gets nothing.
            Err(_) if after != before && !["get_next_task", "execute_task"].contains(&tool) => {
                faults.push("a refusal changed something".into())
            }
            Err(_) => {}
        }
        assert!(
            faults.is_empty(),
            "seed {seed}, step {step}: {tool} {arguments} gave {outcome:?}\n{faults:#?}"
        );
        dice.tasks = after.0.values().map(|row| json!(row.reference)).collect();
        before = after;
    }
    assert!(accepted.len() >= 15, "too few kinds of call got through: {accepted:?}");
}

/// `MODEL_SEEDS=100` searches further.
#[tokio::test]
async fn random_operations_keep_status_readiness_counts_and_events_true() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        run(seed).await;
    }
}
