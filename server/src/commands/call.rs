//! `taskyard call` and `taskyard tools`: every operation, as JSON.

use anyhow::{Context, Result};
use clap::Args;
use taskyard_core::catalog::{self, Entry, schema};
use taskyard_core::{Code, Error};

use super::{render, summary};
use crate::client::Connection;
use crate::terminal;

#[derive(Args)]
pub struct Options {
    /// As `taskyard tools` lists it
    tool: String,
    /// A JSON object, or - to read one from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(options: Options) -> Result<()> {
    let json = match options.arguments.as_str() {
        "-" => std::io::read_to_string(std::io::stdin()).context("Cannot read standard input")?,
        _ => options.arguments,
    };
    let arguments = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|cause| Error::invalid(format!("The arguments are not JSON: {cause}.")))?;
    let answer = options.connection.client()?.call(&options.tool, arguments).await?;
    terminal::print(format!("{answer:#}"))
}

pub fn describe(tool: Option<&str>) -> Result<()> {
    let Some(tool) = tool else {
        let row = |entry: &'static Entry| [entry.spec.name, entry.spec.role.as_str(), summary(entry)];
        let rows = [["TOOL", "ROLE", "PURPOSE"]].into_iter().chain(catalog::entries().map(row));
        return terminal::print(render::grid(
            &rows.map(|row| row.map(String::from).into()).collect::<Vec<_>>(),
        ));
    };
    let entry = catalog::find(tool).ok_or_else(|| {
        Code::NotFound.because(format!("There is no tool {tool:?}. `taskyard tools` lists them."))
    })?;
    let input = schema::published(entry.input_schema(), false);
    terminal::print(format!(
        "{:#}",
        serde_json::json!({ "description": entry.description(), "inputSchema": input })
    ))
}
