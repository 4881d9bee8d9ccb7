//! Cycles that a file would close through tasks that the server has already.
//!
//! An older task has no link to a new one, so it waits for one only by way of a new subtask. The way back can pass
//! through any chunk. So each chunk's dry run tells what would wait, and whoever holds the whole file checks it.

use std::collections::{BTreeMap, HashMap};

use super::TaskRecord;
use super::existing::Existing;
use crate::catalog::prelude::*;
use crate::links::cycles::{self, Vertex};
use crate::tasks::REF;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct OlderTasks {
    /// The id of each key that the project has.
    ids: BTreeMap<String, String>,
    /// Every task that would wait for one of the new subtasks, by id.
    waiters: BTreeMap<String, Waiter>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Waiter {
    id: String,
    #[serde(rename = "ref")]
    reference: String,
    parent_id: Option<String>,
    depends_on: Vec<String>,
}

/// The walk of [`cycles`], backwards from the ends of `:parents`.
const WAITERS: &str = formatcp!(
    "WITH RECURSIVE waits (id, is_end) AS (
      SELECT value, 1 FROM json_each(:parents)
      UNION SELECT t.parent, 1 FROM waits w CROSS JOIN tasks t ON t.id = w.id WHERE w.is_end AND t.parent IS NOT NULL
      UNION SELECT l.task, 0 FROM waits w CROSS JOIN links l ON l.target = w.id AND l.kind = 'depends_on' WHERE w.is_end
      UNION SELECT w.id, 1 FROM waits w WHERE NOT w.is_end
      UNION SELECT t.id, 0 FROM waits w CROSS JOIN tasks t ON t.parent = w.id WHERE NOT w.is_end)
    SELECT t.uuid AS id, {REF} AS ref,
      (SELECT uuid FROM tasks WHERE id = t.parent) AS parentId,
      (SELECT json_group_array(o.uuid) FROM links l CROSS JOIN tasks o ON o.id = l.target
       WHERE l.task = t.id AND l.kind = 'depends_on') AS dependsOn
    FROM waits w CROSS JOIN tasks t ON t.id = w.id WHERE w.is_end"
);

impl OlderTasks {
    pub(super) async fn read(call: &Call, existing: &Existing, tasks: &[TaskRecord]) -> Result<Self> {
        let ids =
            tasks.iter().filter_map(|task| Some((task.key.clone(), existing.older(&task.key)?.uuid.clone())));
        let mut older = Self { ids: ids.collect(), ..Self::default() };
        let parents: Vec<_> = older
            .new_among(tasks)
            .filter_map(|task| Some(existing.older(task.parent.as_ref()?)?.id))
            .collect();
        if !parents.is_empty() {
            let [waiters] = call.read([call.sql(WAITERS).bind_json(":parents", &parents)]).await?;
            older
                .waiters
                .extend(waiters.all::<Waiter>()?.into_iter().map(|waiter| (waiter.id.clone(), waiter)));
        }
        Ok(older)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.ids.extend(other.ids);
        self.waiters.extend(other.waiters);
    }

    /// `tasks` is the whole file, and `self` what the dry runs of all its chunks gave.
    pub fn refuse_cycles(&self, tasks: &[TaskRecord]) -> Result<()> {
        if self.waiters.is_empty() {
            return Ok(());
        }
        let mut numbers = HashMap::new();
        let mut number = |id: &String| {
            let next = numbers.len() as i64;
            *numbers.entry(id.clone()).or_insert(next)
        };
        let mut vertices = Vec::new();
        for waiter in self.waiters.values() {
            vertices.push(Vertex {
                id: number(&waiter.id),
                label: waiter.reference.clone(),
                parent: waiter.parent_id.as_ref().map(&mut number),
                targets: waiter.depends_on.iter().map(&mut number).collect(),
            });
        }
        let mut number = |key: &String| number(self.ids.get(key).unwrap_or(key));
        for task in self.new_among(tasks) {
            vertices.push(Vertex {
                id: number(&task.key),
                label: task.key.clone(),
                parent: task.parent.as_ref().map(&mut number),
                targets: task.dependencies().map(&mut number).collect(),
            });
        }
        cycles::refuse_any(&vertices)
    }

    fn new_among<'a>(&self, tasks: &'a [TaskRecord]) -> impl Iterator<Item = &'a TaskRecord> {
        tasks.iter().filter(|task| !self.ids.contains_key(&task.key))
    }
}
