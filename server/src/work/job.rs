//! One task, from its claim to its report.

use std::future::pending;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use taskyard_core::catalog::Toolset;
use taskyard_core::{Code, Error, settings};
use tokio::process::Command;
use tokio::time::sleep;

use super::Runner;
use super::lease::Lease;
use super::process::{Ended, Process};
use super::progress::Line;
use super::report::{Ending, Report};

/// What the command cannot do without, and gets whole however long it is.
const WHOLE: [&str; 3] = ["instructions", "criteria", "variables"];

pub(super) struct Finished {
    pub task: String,
    pub ending: Ending,
}

enum Interruption {
    Stop,
    Timeout,
    Lost(Error),
}

/// Fails only if no task could succeed, such as when the program does not exist.
pub(super) async fn run(runner: &Runner, mut brief: Value) -> Result<Finished> {
    let (task, lease) = (text(&brief["task"]["ref"]).to_owned(), text(&brief["leaseId"]).to_owned());
    let line = runner.progress.start(&task, text(&brief["task"]["title"]));
    let (report, fault) = match attempt(runner, &lease, &mut brief, &line).await {
        Ok(report) => (report, None),
        Err(fault) => match fault.downcast::<Error>() {
            Ok(error) if matches!(error.code, Code::LeaseLost | Code::TaskNotFound) => {
                (Report::Moot(error), None)
            }
            Ok(error) => (Report::Release, Some(error.into())),
            Err(fault) => (Report::Release, Some(fault)),
        },
    };
    let (ending, detail) = report.send(runner, &lease).await;
    line.finish(ending, &detail);
    fault.map_or(Ok(Finished { task, ending }), Err)
}

async fn attempt(runner: &Runner, lease: &str, brief: &mut Value, line: &Line<'_>) -> Result<Report> {
    let lease = Lease::open(runner, lease).await?;
    restore_cut_text(runner, brief).await?;
    if runner.stop.is_cancelled() {
        return Ok(Report::Release);
    }
    let program = runner.options.command[0].display();
    let process =
        Process::spawn(command(runner, &lease, brief)).with_context(|| format!("Cannot run {program}"))?;
    let interruption = interruption(runner, &lease, &brief["leaseExpiresAt"]);
    let Ended { how, stdout, stderr } =
        process.run(format!("{brief}\n").as_bytes(), |piece| line.show(piece), interruption).await?;

    let report = match how {
        Ok(status) => Report::of_exit(status, &stdout, &stderr, brief["task"]["status"] == "review"),
        Err(Interruption::Timeout) => Report::failure("The command was stopped at its time limit.", &stderr),
        Err(Interruption::Stop) => return Ok(Report::Release),
        Err(Interruption::Lost(error)) => return Ok(Report::Moot(error)),
    };
    // After any other ending the report is still sent: a late result may count, or is kept as a comment.
    Ok(lease.end().await.filter(|end| Ending::reported(end).is_some()).map_or(report, Report::Moot))
}

async fn interruption(runner: &Runner, lease: &Lease<'_>, expires_at: &Value) -> Interruption {
    let lost = async {
        match lease.keep(expires_at).await {
            // A command that has made its own report may finish in peace.
            end if Ending::reported(&end).is_some() => pending().await,
            end => end,
        }
    };
    let timeout = runner.options.timeout;
    tokio::select! {
        () = runner.stop.cancelled() => Interruption::Stop,
        () = sleep(timeout.unwrap_or_default()), if timeout.is_some() => Interruption::Timeout,
        error = lost => Interruption::Lost(error),
    }
}

/// A brief is cut to suit a model's context, but a script that got half its input would give a wrong result.
async fn restore_cut_text(runner: &Runner, brief: &mut Value) -> Result<()> {
    let is_about_whole = |note: &Value| WHOLE.iter().any(|field| text(note).starts_with(field));
    let notes = brief["cut"].as_array().cloned().unwrap_or_default();
    let (restored, others): (Vec<_>, Vec<_>) = notes.into_iter().partition(is_about_whole);
    if !restored.is_empty() {
        let whole = runner.call("get_task", json!({ "taskId": brief["task"]["id"], "full": true })).await?;
        for (field, value) in WHOLE.iter().filter_map(|field| Some((field, whole["task"].get(field)?))) {
            brief["task"][field] = value.clone();
        }
        brief["cut"] = others.into();
    }
    Ok(())
}

fn command(runner: &Runner, lease: &Lease, brief: &Value) -> Command {
    let task = &brief["task"];
    let (project, _) = text(&task["ref"]).split_once('/').unwrap_or_default();
    let mut command = Command::new(&runner.options.command[0]);
    for secret in settings::all().filter(|setting| setting.secret) {
        command.env_remove(secret.name);
    }
    command.args(&runner.options.command[1..]).envs([
        ("TASKYARD_URL", runner.client.clone().listing(Toolset::Worker).in_project(project).url().as_str()),
        ("TASKYARD_API_KEY", &lease.token),
        ("TASKYARD_PROJECT", project),
        ("TASKYARD_TASK_ID", text(&task["id"])),
        ("TASKYARD_TASK_REF", text(&task["ref"])),
        ("TASKYARD_LEASE_ID", lease.id),
        ("TASKYARD_AGENT_NAME", text(&brief["agentName"])),
        ("TASKYARD_ATTEMPT", &task["attempts"].as_u64().unwrap_or(1).to_string()),
    ]);
    command
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
