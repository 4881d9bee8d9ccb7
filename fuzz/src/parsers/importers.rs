//! A file to import, whose format is told from its content. One with front matter is Backlog.md's.

use std::fs;
use std::sync::LazyLock;

use clap::{Args, Command, FromArgMatches};
use taskyard::import::{self, Options};

use crate::Parser;

pub const PARSER: Parser = Parser { seeds, check };

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/tests/suite/transfer/fixtures");

const EXPORT: &str = r#"{"taskyardExport": {"version": 1}}
{"records": {"project": {"name": "a"}}}
{"task": {"key": "1", "title": "a", "createdAt": "2027-01-31", "links": [{"kind": "relates_to", "target": "2"}]}}
{"task": {"key": "2", "title": "b", "parent": "1", "comments": [{"body": "c"}]}}
{"end": {"tasks": 2}}"#;

const SHEET: &str = "Title;Due;Priority;Depends on;Tags\na;13/02/27 9:30 PM;1;;\"b, c\"\nb;46000.5;P0;a;\n";

fn seeds() -> Vec<String> {
    let files = "beads.jsonl jira.csv shrimp.json task-driver.json task-master.json backlog/tasks/task-2.md";
    let fixtures = files.split(' ').map(|file| fs::read_to_string(format!("{FIXTURES}/{file}")).unwrap());
    fixtures.chain([EXPORT, SHEET].map(String::from)).collect()
}

fn check(input: &str) {
    const FILE: &str = "scratch/tasks/task-1.md";
    static OF_FILE: LazyLock<Options> = LazyLock::new(|| options(FILE));
    static OF_FOLDER: LazyLock<Options> = LazyLock::new(|| options("scratch"));

    fs::create_dir_all("scratch/tasks").unwrap();
    fs::write(FILE, input).unwrap();
    _ = import::read(if input.starts_with("---") { &OF_FOLDER } else { &OF_FILE }, None);
    // Some file systems sync a file that is written over.
    fs::remove_file(FILE).unwrap();
}

fn options(path: &str) -> Options {
    let words = ["import", path, "--project", "a", "--highest-priority", "1"];
    Options::from_arg_matches(&Options::augment_args(Command::new("import")).get_matches_from(words)).unwrap()
}
