//! The flags of `taskyard work`.

use std::ffi::OsString;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use crate::client::Connection;

#[derive(Args)]
pub struct Options {
    /// The program and its arguments. It reads the task's brief on standard input
    #[arg(required = true, last = true)]
    pub command: Vec<OsString>,
    /// How many commands run at once
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: u16,
    /// Exit once no task is ready, running or delayed, instead of waiting for more
    #[arg(long)]
    pub drain: bool,
    /// Stop a command after this long, such as 90s or 20m, and fail its attempt
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// How long a task stays out of the queue when its command exits with 75
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = duration)]
    pub defer: Duration,
    /// The transition that completes a task, where the workflow offers a choice
    #[arg(long)]
    pub transition: Option<String>,
    /// What to call this runner's agents on the board. A random suffix keeps runners apart
    #[arg(long, default_value = "work")]
    pub name: String,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub connection: Connection,
}

/// Serialises as the arguments of a claim.
#[derive(Args, Serialize)]
#[command(about = None, next_help_heading = "Which tasks")]
#[serde(rename_all = "camelCase")]
pub struct Filters {
    /// Needed if there are several
    #[arg(short, long = "project", env = "TASKYARD_PROJECT", value_name = "PROJECT")]
    pub project_id: Option<String>,
    /// Only tasks with all these tags
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// Only tasks of this type
    #[arg(long = "type", value_name = "TYPE")]
    type_id: Option<String>,
    /// Only tasks of this batch
    #[arg(long = "batch", value_name = "BATCH")]
    batch_id: Option<String>,
    /// Only tasks in this queued column, or `review` to review others' work
    #[arg(long)]
    state: Option<String>,
}

/// A bare number is seconds, as for `timeout` and `sleep`.
fn duration(text: &str) -> Result<Duration, &'static str> {
    const MONTH: Duration = Duration::from_secs(30 * 24 * 60 * 60);
    let parsed = text.parse().map(Duration::from_secs).ok().or_else(|| humantime::parse_duration(text).ok());
    parsed
        .filter(|time| !time.is_zero() && *time <= MONTH)
        .ok_or("expected a time such as 90s, 20m or 2h, up to 30d")
}
