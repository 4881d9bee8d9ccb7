//! `taskyard work`, with real shell scripts as its commands.

mod draining;
mod outages;
mod reports;
mod stopping;

use taskyard_tests::*;

use super::support::Shell;

/// `hold FILE` blocks until the test makes that file, or ends.
const PRELUDE: &str = r#"hold() { while [ ! -e "$1" ] && [ -d "$HOME" ]; do sleep 0.05; done; }"#;

fn start(shell: &Shell, flags: &str, script: &str) -> Process {
    Process::spawn(shell.command(&format!("work {flags} -- sh -c")).arg(format!("{PRELUDE}\n{script}")))
}

/// Gives what the runner printed.
fn drain(shell: &Shell, flags: &str, script: &str, code: i32) -> String {
    finish(start(shell, &format!("--drain {flags}"), script), code)
}

fn finish(mut runner: Process, code: i32) -> String {
    assert_eq!(runner.wait().code(), Some(code), "{}", runner.log());
    runner.log()
}

/// Waits until the scripts have written this many lines to a file.
async fn lines(shell: &Shell, file: &str, count: usize) -> Vec<String> {
    let read = || shell.read(file).lines().map(str::to_owned).collect::<Vec<_>>();
    eventually(async || Some(read()).filter(|lines| lines.len() >= count)).await
}

async fn count(project: &Project, kind: &str) -> usize {
    project.ok("list_events", json!({ "kind": kind, "limit": 200 })).await["events"].as_array().unwrap().len()
}
