//! `taskyard import`: read another tool's tasks, or an export, and send them to a server.

mod formats;
mod json;
mod report;
mod send;
mod source;
mod tidy;
mod words;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::json;
use taskyard_core::Error;
use taskyard_core::task_types::TaskType;

use self::formats::{CsvOptions, Format};
use self::report::Report;
use self::send::Transfer;
use self::source::Source;
use crate::client::{Client, Connection};
use crate::terminal::print;

#[derive(Args)]
#[group(id = "import")]
pub struct Options {
    /// A file, or a repository or folder of Task Master, Beads or Backlog.md
    path: PathBuf,
    /// The project to import into, made if it is missing (default for an export: the names that it holds)
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
    /// What wrote the file (default: told from its content)
    #[arg(long)]
    format: Option<Format>,
    /// Keeps this file's ids apart from those of others imported into the project (default: the format's name)
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Check the file and say what would happen, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    csv: CsvOptions,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(options: Options) -> Result<()> {
    let client = options.connection.client()?;
    let task_type = match (&options.csv.task_type, &options.project) {
        (Some(name), Some(project)) => Some(find_type(&client, project, name).await?),
        _ => None,
    };
    let mut transfers = read(&options, task_type.as_ref())
        .map_err(|cause| Error::invalid(format!("{}: {cause:#}", options.path.display())))?;

    for transfer in &mut transfers {
        transfer.check(&client).await.context("Nothing was imported")?;
        if options.source.is_none() {
            transfer.refuse_borrowed_ids()?;
        }
    }
    if !options.dry_run {
        write(&client, &mut transfers).await.context("The import stopped. Run it again to resume")?;
    }
    let reports: Vec<Report> = transfers.into_iter().map(Transfer::report).collect();
    if options.json {
        return print(json!({ "dryRun": options.dry_run, "projects": reports }).to_string());
    }
    reports.iter().try_for_each(|report| print(report.text(options.dry_run)))
}

pub fn read(options: &Options, task_type: Option<&TaskType>) -> Result<Vec<Transfer>> {
    let (format, sources) = formats::read(&options.path, options.format, &options.csv, task_type)?;
    if sources.len() > 1 && options.project.is_some() {
        bail!(
            "It holds {} projects. Leave out --project to keep their names, or export just one.",
            sources.len()
        );
    }
    let transfer = |mut source: Source| {
        let own_name = source.records.project.as_ref().and_then(|project| project.name.clone());
        let project =
            options.project.clone().or(own_name).context("Give --project, the project to import into.")?;
        if format != Format::Taskyard {
            source.tidy();
        }
        Transfer::new(source, project, options.source.as_deref().unwrap_or(&format.name()))
    };
    sources.into_iter().map(transfer).collect()
}

/// Links come last, since one project's may lead to another's tasks.
async fn write(client: &Client, transfers: &mut [Transfer]) -> Result<()> {
    for transfer in &mut *transfers {
        transfer.write(client).await?;
    }
    for transfer in transfers {
        transfer.link(client).await?;
    }
    Ok(())
}

async fn find_type(client: &Client, project: &str, name: &str) -> Result<TaskType> {
    let mut reply = client.call("list_task_types", json!({ "projectId": project, "limit": 1000 })).await?;
    let types: Vec<TaskType> = serde_json::from_value(reply["taskTypes"].take())?;
    let names: Vec<_> = types.iter().map(|task_type| task_type.name.clone()).collect();
    let found =
        types.into_iter().find(|task_type| task_type.name.eq_ignore_ascii_case(name) || task_type.id == name);
    Ok(found
        .ok_or_else(|| Error::invalid(format!("{project} has no task type {name:?}. It has {names:?}.")))?)
}
