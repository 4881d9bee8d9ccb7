//! Bending other tools' tasks to Taskyard's rules, and saying so.

use std::collections::{HashMap, HashSet};

use taskyard_core::links::LinkKind;
use taskyard_core::transfer::TaskRecord;
use taskyard_core::workflow::Kind;

use super::report::Notes;
use super::source::{Source, instructions};
use super::words::plain;

const TITLE_CHARS: usize = 500;
const CRITERIA: usize = 100;
const CRITERION_CHARS: usize = 2000;
const TAGS: usize = 20;
const TAG_CHARS: usize = 64;
const LABEL_CHARS: usize = 200;
/// Further than any server lets subtasks nest. It ends the walk up a family that is a cycle.
const GENERATIONS: usize = 100;

/// What the other tasks need to know about one.
struct Relative {
    parent: Option<String>,
    is_completed: bool,
}

impl Source {
    pub fn tidy(&mut self) {
        let relative = |task: &TaskRecord| {
            let is_completed = task.kind == Some(Kind::Completed);
            (task.key.clone(), Relative { parent: task.parent.clone(), is_completed })
        };
        let relatives: HashMap<_, _> = self.tasks.iter().map(relative).collect();
        for task in &mut self.tasks {
            tidy_links(task, &relatives, &mut self.notes);
            fit_limits(task, &mut self.notes);
        }
        lift_explained_holds(&mut self.tasks, &relatives);
    }
}

fn tidy_links(task: &mut TaskRecord, relatives: &HashMap<String, Relative>, notes: &mut Notes) {
    let key = &task.key;
    if task.parent.take_if(|parent| !relatives.contains_key(parent)).is_some() {
        notes.add("The parent is not in the file, so the task stands alone.", key);
    }
    let is_within = |inner: &String, outer: &String| lineage(inner, relatives).any(|key| key == outer);
    task.links.retain(|link| {
        let target = &link.target;
        let fault = if !relatives.contains_key(target) {
            "A link to a task that is not in the file is left out."
        } else if key == target
            || link.kind == LinkKind::DependsOn && (is_within(key, target) || is_within(target, key))
        {
            "A dependency on the task itself, its parent or its subtask is left out: a parent waits for its subtasks."
        } else {
            return true;
        };
        notes.add(fault, key);
        false
    });
}

/// Where a dependency or a subtask explains why a task is blocked, a hold would outlast the reason.
fn lift_explained_holds(tasks: &mut [TaskRecord], relatives: &HashMap<String, Relative>) {
    let is_unfinished = |key: &String| !relatives[key].is_completed;
    let gated: HashSet<_> = tasks
        .iter()
        .filter(|task| task.dependencies().any(is_unfinished))
        .map(|task| task.key.clone())
        .collect();
    let open_parents: HashSet<_> =
        tasks.iter().filter(|task| is_unfinished(&task.key)).filter_map(|task| task.parent.clone()).collect();
    for task in
        tasks.iter_mut().filter(|task| task.state.as_deref().is_some_and(|state| plain(state) == "blocked"))
    {
        if open_parents.contains(&task.key) || lineage(&task.key, relatives).any(|key| gated.contains(key)) {
            task.kind = Some(Kind::Queued);
        }
    }
}

/// A task, its parent, that one's parent, and so on.
fn lineage<'a>(
    key: &'a String,
    relatives: &'a HashMap<String, Relative>,
) -> impl Iterator<Item = &'a String> {
    std::iter::successors(Some(key), |key| relatives.get(*key)?.parent.as_ref()).take(GENERATIONS)
}

fn fit_limits(task: &mut TaskRecord, notes: &mut Notes) {
    let is_over = |text: &String, chars: usize| text.chars().count() > chars;
    if let Some(title) = task.title.take_if(|title| is_over(title, TITLE_CHARS)) {
        notes.add("The title is too long, so it opens the instructions instead.", &task.key);
        task.instructions = Some(
            [Some(title), task.instructions.take()].into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
        );
    }
    if task.criteria.len() > CRITERIA || task.criteria.iter().any(|text| is_over(text, CRITERION_CHARS)) {
        notes.add("The criteria are too long, so they end the instructions instead.", &task.key);
        let criteria = std::mem::take(&mut task.criteria).join("\n\n");
        task.instructions = instructions(task.instructions.take(), [("Criteria", Some(criteria))]);
    }
    let given = task.tags.len();
    task.tags.retain(|tag| !is_over(tag, TAG_CHARS));
    task.tags.truncate(TAGS);
    if task.tags.len() < given {
        notes.add(
            format!("Tags after the first {TAGS}, or over {TAG_CHARS} characters, are left out."),
            &task.key,
        );
    }
    for label in task.attachments.iter_mut().filter_map(|attachment| attachment.label.as_mut()) {
        if is_over(label, LABEL_CHARS) {
            notes.add(format!("An attachment's label is cut to {LABEL_CHARS} characters."), &task.key);
            *label = label.chars().take(LABEL_CHARS).collect();
        }
    }
}
