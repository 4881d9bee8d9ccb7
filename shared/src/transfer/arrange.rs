//! The checks that need a whole file: its keys, its families and its cycles.

use std::collections::HashMap;

use super::TaskRecord;
use crate::links::cycles::{self, Vertex};
use crate::{Error, Result};

/// Orders tasks as they can be written: as given, except that a parent moves up to just before its first
/// subtask. It fills in their depths, and refuses repeated keys, missing parents and cycles.
pub fn arrange(tasks: Vec<TaskRecord>) -> Result<Vec<TaskRecord>> {
    let vertices = vertices(&tasks)?;
    if let Some((orphan, _)) =
        tasks.iter().zip(&vertices).find(|(task, vertex)| task.parent.is_some() && vertex.parent.is_none())
    {
        return Err(Error::invalid(format!("The parent of {} is missing.", orphan.key)));
    }
    cycles::refuse_any(&vertices)?;

    let parent = |index: &usize| vertices[*index].parent.map(|parent| parent as usize);
    let mut depths: Vec<Option<u32>> = vec![None; tasks.len()];
    let mut waiting: Vec<_> = tasks.into_iter().map(Some).collect();
    let mut arranged = Vec::with_capacity(waiting.len());
    for index in 0..waiting.len() {
        let line: Vec<_> =
            std::iter::successors(Some(index), parent).take_while(|next| depths[*next].is_none()).collect();
        for next in line.into_iter().rev() {
            let depth = parent(&next).and_then(|parent| depths[parent]).map(|above| above + 1);
            depths[next] = Some(depth.unwrap_or(0));
            arranged.extend(waiting[next].take().map(|task| TaskRecord { depth, ..task }));
        }
    }
    Ok(arranged)
}

/// The graph among these tasks, each numbered by its position.
fn vertices(tasks: &[TaskRecord]) -> Result<Vec<Vertex>> {
    let mut positions = HashMap::with_capacity(tasks.len());
    for (position, task) in (0..).zip(tasks) {
        if positions.insert(task.key.as_str(), position).is_some() {
            return Err(Error::invalid(format!("The id {} is used twice.", task.key)));
        }
    }
    let position = |key: &String| positions.get(key.as_str()).copied();
    let vertex = |(id, task): (i64, &TaskRecord)| Vertex {
        id,
        label: task.key.clone(),
        parent: task.parent.as_ref().and_then(position),
        targets: task.dependencies().filter_map(position).collect(),
    };
    Ok((0..).zip(tasks).map(vertex).collect())
}

/// Refuses a cycle among some of a file's tasks.
pub(super) fn refuse_cycles(tasks: &[TaskRecord]) -> Result<()> {
    cycles::refuse_any(&vertices(tasks)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_task_comes_once_and_one_level_below_its_parent(
            parents in prop::collection::vec(prop::option::of(0..12_usize), 12),
        ) {
            let task = |(index, parent): (usize, &Option<usize>)| TaskRecord {
                key: index.to_string(),
                parent: parent.map(|parent| parent.to_string()),
                ..TaskRecord::default()
            };
            let is_endless = |start| std::iter::successors(Some(start), |at| parents[*at]).nth(12).is_some();
            let arranged = arrange(parents.iter().enumerate().map(task).collect());
            prop_assert_eq!(arranged.is_err(), (0..12).any(is_endless));

            let mut depths = HashMap::new();
            for task in arranged.iter().flatten() {
                let depth = task.parent.as_ref().map_or(0, |parent| depths[parent] + 1);
                prop_assert_eq!(task.depth.unwrap_or(0), depth);
                depths.insert(task.key.clone(), depth);
            }
            prop_assert!(arranged.is_err() || depths.len() == 12);
        }
    }
}
