//! What an import did, and what it could not carry over.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::terminal::printable;

const EXAMPLES: usize = 5;

#[derive(Serialize)]
pub struct Report {
    pub project: String,
    pub created: usize,
    /// Tasks that the project had already.
    pub present: usize,
    /// These three count the whole file.
    pub subtasks: usize,
    pub links: usize,
    pub comments: usize,
    pub notes: Notes,
}

/// For each remark, how often it applies and to which tasks first.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Notes {
    remarks: BTreeMap<String, Cases>,
    #[serde(skip)]
    names: HashMap<String, String>,
}

#[derive(Default, Serialize)]
struct Cases {
    count: usize,
    examples: Vec<String>,
}

impl Notes {
    /// For a key that the file itself does not show.
    pub fn call_it(&mut self, key: &str, name: String) {
        self.names.insert(key.to_owned(), name);
    }

    pub fn add(&mut self, remark: impl Into<String>, key: &str) {
        let cases = self.remarks.entry(remark.into()).or_default();
        cases.count += 1;
        if cases.examples.len() < EXAMPLES {
            cases.examples.push(self.names.get(key).map_or(key, String::as_str).to_owned());
        }
    }
}

impl Report {
    pub fn text(&self, dry_run: bool) -> String {
        let Self { project, created, present, subtasks, links, comments, notes } = self;
        let verb = if dry_run { "Would import" } else { "Imported" };
        let tasks = if *created == 1 { "task" } else { "tasks" };
        let mut lines = vec![format!("{verb} {created} {tasks} into {project}.")];
        lines.extend((*present > 0).then(|| {
            format!("Already there, and left as they are: {present}. If they only share an id or a title with those, give --source NAME.")
        }));
        lines.push(format!("In the file: subtasks {subtasks}, links {links}, comments {comments}."));
        lines.extend((!notes.remarks.is_empty()).then(|| "Not carried over as it was:".to_owned()));
        for (remark, Cases { count, examples }) in &notes.remarks {
            let more = if *count > examples.len() {
                format!(" and {} more", count - examples.len())
            } else {
                String::new()
            };
            lines.push(format!("  {remark} (see {}{more})", examples.join(", ")));
        }
        printable(&lines.join("\n"))
    }
}
