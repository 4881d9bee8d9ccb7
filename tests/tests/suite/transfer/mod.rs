//! Import, export and backups, through the command line.

mod backups;
mod export;
mod formats;
mod importing;
mod round_trip;
mod spreadsheets;

use std::path::{Path, PathBuf};
use std::process::Command;

use taskyard_tests::*;

fn fixture(name: &str) -> PathBuf {
    root().join("tests/tests/suite/transfer/fixtures").join(name)
}

/// The command line, as this client's actor on its server.
fn command(client: &Client, arguments: &[&str]) -> Command {
    let mut command = taskyard();
    command.args(arguments).env("TASKYARD_URL", client.server.url("")).env("TASKYARD_API_KEY", &client.key);
    command
}

/// What it printed, or what it failed with. It waits on another thread, so that a proxy or a fleet goes on.
async fn run(mut command: Command) -> Result<String, String> {
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
    let [printed, complaint] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(printed) } else { Err(complaint) }
}

/// The report on the project.
async fn import(project: &Project, path: &Path, flags: &[&str]) -> Result<Value, String> {
    let mut command = command(project, &["import", "--json", "--project", &project.name]);
    command.arg(path).args(flags);
    Ok(serde_json::from_str::<Value>(&run(command).await?).unwrap()["projects"][0].take())
}

async fn import_text(project: &Project, text: impl AsRef<[u8]>, flags: &[&str]) -> Result<Value, String> {
    let folder = scratch_dir();
    let path = folder.path().join("tasks");
    std::fs::write(&path, text).unwrap();
    import(project, &path, flags).await
}

async fn tasks(project: &Project) -> Vec<Value> {
    let fields = ["instructions", "criteria", "variables", "result", "error", "settings"];
    let mut listed = project.ok("list_tasks", json!({ "fields": fields, "limit": 1000 })).await;
    serde_json::from_value(listed["tasks"].take()).unwrap()
}

/// A line for each task: `3 Title: status priority, under 1, after 2`.
async fn outline(project: &Project) -> Vec<String> {
    let number = |reference: &Value| reference.as_str().unwrap().split_once('/').unwrap().1.to_owned();
    let line = |task: &Value| {
        let [title, status, priority] =
            ["title", "status", "priority"].map(|field| task[field].as_str().unwrap());
        let under = task.get("parentRef").map(|parent| format!(", under {}", number(parent)));
        let after =
            task["dependsOn"].as_array().into_iter().flatten().map(|on| format!(", after {}", number(on)));
        let links: String = under.into_iter().chain(after).collect();
        format!("{} {title}: {status} {priority}{links}", number(&task["ref"]))
    };
    tasks(project).await.iter().map(line).collect()
}

/// The tasks of which the report makes a remark with these words.
fn noted(report: &Value, words: &str) -> Value {
    let found = report["notes"].as_object().unwrap().iter().find(|(remark, _)| remark.contains(words));
    found.unwrap_or_else(|| panic!("no remark on {words:?} in {report:#}")).1["examples"].clone()
}
