//! No task may wait for itself.
//!
//! Each task has a start and an end. Its start waits for its dependencies' ends and its parent's start; its
//! end waits for its own start and its subtasks' ends. A cycle among these points is a deadlock.

use std::collections::HashMap;

use crate::catalog::prelude::*;
use crate::tasks::{TaskId, VISIBLE_REF};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Vertex {
    pub id: i64,
    pub label: String,
    pub parent: Option<i64>,
    pub targets: Vec<i64>,
}

/// Every point that the ends of the tasks in `:roots` wait for. Where any new cycle must pass `:through` a task
/// that nothing waits for, there is none to find, so adding to the end of a long chain costs nothing.
const REACH: &str = "
    WITH RECURSIVE reach (root, id, is_end, moved) AS (
      SELECT value, value, 1, 0 FROM json_each(:roots)
      WHERE :through IS NULL OR EXISTS (SELECT 1 FROM links WHERE target = :through)
         OR EXISTS (SELECT 1 FROM ancestry WHERE task = :through OR ancestor = :through)
      UNION SELECT r.root, r.id, 0, 1 FROM reach r WHERE r.is_end
      UNION SELECT r.root, t.id, 1, 1 FROM reach r CROSS JOIN tasks t ON t.parent = r.id WHERE r.is_end
      UNION SELECT r.root, t.parent, 0, 1 FROM reach r CROSS JOIN tasks t ON t.id = r.id WHERE NOT r.is_end AND t.parent IS NOT NULL
      UNION SELECT r.root, l.target, 1, 1 FROM reach r CROSS JOIN links l ON l.task = r.id AND l.kind = 'depends_on' WHERE NOT r.is_end)";

/// Aborts its batch if the end of one of `roots` now waits for itself. Being inside the write, it holds against racing writers.
pub(crate) fn guard(call: &Call, roots: &[TaskId], through: Option<TaskId>) -> Statement {
    call.sql(formatcp!("INSERT INTO cycles SELECT 1 FROM ({REACH} SELECT 1 FROM reach WHERE id = root AND is_end AND moved LIMIT 1)"))
        .bind_json(":roots", roots).bind(":through", through)
}

/// Adds the cycle's path to an error from [`guard`]. `added` is what the refused batch would have added.
pub(crate) async fn explain(call: &Call, error: Error, added: Vec<Vertex>) -> Error {
    if !error.violates("no_task_waits_for_itself") {
        return error;
    }
    let touched = added
        .iter()
        .flat_map(|vertex| vertex.targets.iter().copied().chain(vertex.parent).chain([vertex.id]));
    let around = call.sql(formatcp!(
        "{REACH} SELECT o.id, {VISIBLE_REF} AS label, o.parent,
           (SELECT json_group_array(target) FROM links WHERE task = o.id AND kind = 'depends_on') AS targets
         FROM tasks o WHERE o.id IN (SELECT id FROM reach)"
    ));
    let roots: std::collections::BTreeSet<_> = touched.collect();
    let stored = call
        .read([around.bind_json(":roots", &roots).bind(":through", None::<TaskId>)])
        .await
        .and_then(|[rows]| rows.all::<Vertex>());
    let found = stored.and_then(|stored| refuse_any(&[stored, added].concat()));
    found.err().unwrap_or_else(|| Code::DependencyConflict.because("That would make a task wait for itself."))
}

pub(crate) fn refuse_any(vertices: &[Vertex]) -> Result<()> {
    let Some(mut cycle) = find(vertices) else { return Ok(()) };
    cycle.dedup();
    if cycle.len() == 1 {
        cycle.push(cycle[0]);
    }
    let labels: HashMap<_, _> =
        vertices.iter().rev().map(|vertex| (vertex.id, vertex.label.as_str())).collect();
    let mut path: Vec<_> = cycle.iter().map(|id| labels.get(id).copied().unwrap_or("its parent")).collect();
    if path.len() > 100 {
        path.splice(50..path.len() - 49, ["…"]);
    }
    let message = format!(
        "That would make a cycle, in which each task waits for the next: {}. A parent waits for its subtasks, and they share its dependencies.",
        path.join(" → ")
    );
    Err(Code::DependencyConflict.because(message).with("cycle", path))
}

type Point = (i64, bool);

/// The tasks along some cycle, the first again at the end. Iterative, since a chain can be longer than the stack.
fn find(vertices: &[Vertex]) -> Option<Vec<i64>> {
    let mut waits_for: HashMap<Point, Vec<Point>> = HashMap::new();
    for Vertex { id, parent, targets, .. } in vertices {
        waits_for.entry((*id, true)).or_default().push((*id, false));
        let start = waits_for.entry((*id, false)).or_default();
        start
            .extend(targets.iter().map(|target| (*target, true)).chain(parent.map(|parent| (parent, false))));
        if let Some(parent) = parent {
            waits_for.entry((*parent, true)).or_default().push((*id, true));
        }
    }
    let mut on_path: HashMap<Point, bool> = HashMap::new();
    for vertex in vertices.iter().rev() {
        let mut path = vec![(vertex.id, true)];
        while let Some(&point) = path.last() {
            on_path.insert(point, true);
            match waits_for.get_mut(&point).and_then(Vec::pop).map(|next| (next, on_path.get(&next))) {
                Some((next, Some(true))) => {
                    return Some(
                        path.iter()
                            .skip_while(|step| **step != next)
                            .chain([&next])
                            .map(|(id, _)| *id)
                            .collect(),
                    );
                }
                Some((next, None)) => path.push(next),
                Some((_, Some(false))) => {}
                None => drop(on_path.insert(path.pop()?, false)),
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn vertex(id: i64, parent: Option<i64>, targets: &[i64]) -> Vertex {
        Vertex { id, label: id.to_string(), parent, targets: targets.to_vec() }
    }

    #[test]
    fn parent_links_close_cycles_but_siblings_may_wait_for_each_other() {
        assert!(find(&[vertex(1, None, &[]), vertex(2, Some(1), &[1])]).is_some());
        assert!(find(&[vertex(1, None, &[2]), vertex(2, Some(1), &[])]).is_some());
        assert!(find(&[vertex(1, None, &[3]), vertex(2, Some(1), &[]), vertex(3, None, &[2])]).is_some());
        assert!(find(&[vertex(1, None, &[]), vertex(2, Some(1), &[]), vertex(3, Some(1), &[2])]).is_none());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cycle_is_found_exactly_when_the_tasks_cannot_all_finish(edges in prop::collection::vec((0..8_i64, 0..8_i64), 0..10)) {
            let targets = |id| edges.iter().filter(|(from, _)| *from == id).map(|(_, to)| *to).collect::<Vec<_>>();
            let vertices: Vec<_> = (0..8).map(|id| vertex(id, None, &targets(id))).collect();
            let mut finished = Vec::new();
            while let Some(ready) = (0..8).find(|id| !finished.contains(id) && targets(*id).iter().all(|to| finished.contains(to))) {
                finished.push(ready);
            }
            prop_assert_eq!(find(&vertices).is_some(), finished.len() < 8);
        }
    }
}
