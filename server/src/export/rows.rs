//! The tasks that `list_tasks`' filters choose, page by page.

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::Value;
use taskyard_core::Code;

use crate::client::Client;

const PAGE_TASKS: u32 = 1000;

/// It serialises to `list_tasks`' arguments.
#[derive(Args, Default, PartialEq, Serialize)]
#[command(next_help_heading = "Rows", about = None, long_about = None)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// What to add to each row: instructions, criteria, variables, result, outputs, error, checkpoint, blockedBy,
    /// attempts, lease, times, settings
    #[arg(long, value_delimiter = ',')]
    pub fields: Vec<String>,
    /// Only tasks with this status
    #[arg(long)]
    status: Option<String>,
    /// Only tasks in this column
    #[arg(long)]
    state: Option<String>,
    /// Only tasks with these words
    #[arg(long)]
    query: Option<String>,
    /// Only tasks with these tags
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only tasks of this actor or agentName
    #[arg(long, value_name = "NAME")]
    assigned_to: Option<String>,
    /// Only tasks of this type
    #[arg(long = "type", alias = "type-id", value_name = "TYPE")]
    type_id: Option<String>,
    /// Only tasks of this batch
    #[arg(long = "batch", alias = "batch-id", value_name = "BATCH")]
    batch_id: Option<String>,
    /// Only this task's subtasks
    #[arg(long = "parent", alias = "parent-id", value_name = "TASK")]
    parent_id: Option<String>,
    /// Only tasks with this priority
    #[arg(long)]
    priority: Option<String>,
    /// Only tasks due before this time
    #[arg(long, value_name = "TIME")]
    due_before: Option<String>,
}

impl Selection {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }
}

pub struct Pages<'a> {
    client: &'a Client,
    arguments: Value,
    limit: u32,
    has_more: bool,
}

impl<'a> Pages<'a> {
    pub fn new(client: &'a Client, project: Option<&str>, selection: &Selection) -> Result<Self> {
        let mut arguments = serde_json::to_value(selection)?;
        arguments["projectId"] = project.into();
        Ok(Self { client, arguments, limit: PAGE_TASKS, has_more: true })
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Value>>> {
        while self.has_more {
            self.arguments["limit"] = self.limit.into();
            match self.client.call_patiently("list_tasks", self.arguments.clone()).await {
                // Long results can make a page larger than a reply may be.
                Err(error)
                    if matches!(error.code, Code::ExecutionFailed | Code::TooLarge) && self.limit > 1 =>
                {
                    self.limit /= 10;
                }
                page => {
                    let mut page = page?;
                    self.arguments["cursor"] = page["nextCursor"].take();
                    self.has_more = !self.arguments["cursor"].is_null();
                    return Ok(Some(serde_json::from_value(page["tasks"].take())?));
                }
            }
        }
        Ok(None)
    }
}
