//! The export that `taskyard import` reads back.

use std::io::Write;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use taskyard_core::transfer::{ExportedTasks, ProjectRecords, TaskRecord};

use super::write_line;
use crate::client::Client;

pub const VERSION: u32 = 1;

/// A line is an object with one field, which says what it holds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Line {
    TaskyardExport {
        version: u32,
    },
    /// It starts a project.
    Records(Box<ProjectRecords>),
    Task(Box<TaskRecord>),
    /// It shows that the file is whole.
    End {
        tasks: usize,
    },
}

pub async fn write(client: &Client, project: Option<&str>, output: &mut impl Write) -> Result<()> {
    let projects = match project {
        Some(project) => vec![project.into()],
        None => all_projects(client).await?,
    };
    let mut count = 0;
    for (index, project) in projects.iter().enumerate() {
        let records = client.call_patiently("export_project", json!({ "projectId": project })).await?;
        if index == 0 {
            write_line(output, &Line::TaskyardExport { version: VERSION })?;
        }
        write_line(output, &Line::Records(serde_json::from_value(records)?))?;
        let mut after = Some(0);
        while after.is_some() {
            let page = client
                .call_patiently("export_tasks", json!({ "projectId": project, "after": after }))
                .await?;
            let ExportedTasks { tasks } = serde_json::from_value(page)?;
            after = tasks.last().and_then(|task| task.number);
            count += tasks.len();
            tasks.into_iter().try_for_each(|task| write_line(output, &Line::Task(task.into())))?;
        }
    }
    anyhow::ensure!(!projects.is_empty(), "The server has no project to export.");
    write_line(output, &Line::End { tasks: count })
}

async fn all_projects(client: &Client) -> Result<Vec<Value>> {
    let (mut names, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page =
            client.call("list_projects", json!({ "status": "all", "limit": 100, "cursor": cursor })).await?;
        names
            .extend(page["projects"].as_array().into_iter().flatten().map(|project| project["name"].clone()));
        cursor = page["nextCursor"].take();
        if cursor.is_null() {
            return Ok(names);
        }
    }
}
