//! `taskyard export`: everything, to import elsewhere, or chosen tasks as rows.

mod lossless;
mod rows;
mod sheet;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::Value;
use taskyard_core::Error;
use tempfile::NamedTempFile;

pub use self::lossless::{Line, VERSION};
use self::rows::{Pages, Selection};
use self::sheet::Sheet;
pub use self::sheet::unguarded;
use crate::client::{Client, Connection};

#[derive(Args)]
#[group(id = "export")]
pub struct Options {
    /// The project to export (default: all)
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
    /// The file to write (default: standard output)
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write (default: csv to a .csv file, else jsonl with a filter or --fields, else lossless)
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Everything but secrets, as JSON Lines that `taskyard import` reads
    Lossless,
    /// One JSON object for each task
    Jsonl,
    /// One row for each task, safe to open in a spreadsheet
    Csv,
}

pub async fn run(options: Options) -> Result<()> {
    let client = options.connection.client()?;
    let Some(path) = &options.output else {
        return options.write(&client, &mut std::io::stdout()).await;
    };
    if path
        .extension()
        .is_some_and(|given| ["xlsx", "xls", "ods"].iter().any(|it| given.eq_ignore_ascii_case(it)))
    {
        return Err(Error::invalid(
            "Taskyard writes no workbooks. Name a .csv file, which spreadsheets open.",
        )
        .into());
    }
    let cannot_write = || format!("Cannot write {}", path.display());
    if path.exists() && !path.is_file() {
        return options.write(&client, &mut File::create(path).with_context(cannot_write)?).await;
    }
    // Unlike a pipe or a device, a file can appear whole or not at all.
    let mut draft =
        NamedTempFile::new_in(path.parent().unwrap_or(Path::new("."))).with_context(cannot_write)?;
    options.write(&client, &mut draft).await?;
    draft.as_file().sync_all().with_context(cannot_write)?;
    draft.persist(path).with_context(cannot_write)?;
    Ok(())
}

impl Options {
    fn format(&self) -> Format {
        let extension = self.output.as_deref().and_then(Path::extension);
        match self.format {
            Some(format) => format,
            None if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) => Format::Csv,
            None if self.selection.is_given() => Format::Jsonl,
            None => Format::Lossless,
        }
    }

    async fn write(&self, client: &Client, output: &mut impl Write) -> Result<()> {
        let (mut output, project) = (BufWriter::new(output), self.project.as_deref());
        let mut pages = Pages::new(client, project, &self.selection)?;
        match self.format() {
            Format::Lossless if self.selection.is_given() => {
                return Err(Error::invalid(
                    "A lossless export takes no filters or --fields. Use jsonl or csv.",
                )
                .into());
            }
            Format::Lossless => lossless::write(client, project, &mut output).await?,
            Format::Jsonl => {
                while let Some(tasks) = pages.next().await? {
                    tasks.iter().try_for_each(|task: &Value| write_line(&mut output, task))?;
                }
            }
            Format::Csv => {
                let mut sheet = Sheet::new(&self.selection.fields, self.output.is_some());
                while let Some(tasks) = pages.next().await? {
                    output.write_all(&sheet.rows(&tasks)?)?;
                }
            }
        }
        Ok(output.flush()?)
    }
}

fn write_line(output: &mut impl Write, line: &impl Serialize) -> Result<()> {
    Ok(writeln!(output, "{}", serde_json::to_string(line)?)?)
}
