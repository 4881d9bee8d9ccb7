//! CSV from a tracker or a spreadsheet, read by the names in its header.

mod columns;
mod dates;
mod faults;
mod links;
mod padding;
mod priorities;
mod row;
mod table;

use std::collections::HashMap;

use anyhow::Result;
use clap::Args;
use sha2::{Digest, Sha256};
use taskyard_core::task_types::TaskType;
use taskyard_core::transfer::TaskRecord;

use self::columns::Field;
use self::dates::DateOrder;
use self::faults::Faults;
use self::priorities::Scale;
use self::row::{Conventions, Row};
use self::table::Table;
use crate::import::source::Source;

#[derive(Args)]
#[command(next_help_heading = "CSV")]
pub struct CsvOptions {
    /// Make each row a task of this type, with its columns as the variables
    #[arg(long = "type", value_name = "TYPE", requires = "project")]
    pub task_type: Option<String>,
    /// How to read dates like 01/02/2027, where the file does not show it
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Where priorities are numbers, such as 1 or P1: the one that means critical
    #[arg(long, value_name = "NUMBER", value_parser = priorities::number)]
    highest_priority: Option<u32>,
}

pub fn read(text: &str, options: &CsvOptions, task_type: Option<&TaskType>) -> Result<Source> {
    let (mut source, mut faults) = (Source::default(), Faults::default());
    let Table { columns, rows } = Table::parse(text, task_type, &mut faults)?;
    let mut rows: Vec<_> =
        rows.iter().map(|(place, cells)| Row { place: *place, columns: &columns, cells }).collect();
    if let Some(totals) = rows.pop_if(|row| row.is_totals()) {
        source.notes.add("A last row of totals is left out.", &totals.place.to_string());
    }
    let dates = rows.iter().flat_map(|row| Field::DATES.into_iter().filter_map(|field| row.cell(field)));
    let conventions = Conventions {
        task_type,
        date_order: options.date_order.or_else(|| DateOrder::shown_by(dates)),
        scale: Scale::of(rows.iter().filter_map(|row| row.cell(Field::Priority)), options.highest_priority),
    };

    let mut repeats = HashMap::new();
    for row in &rows {
        let mut task = row.task(&conventions, &mut source, &mut faults);
        if task.key.is_empty() {
            task.key = content_key(&task, &mut repeats);
            source.notes.call_it(&task.key, row.place.to_string());
        }
        source.tasks.push(task);
    }
    links::link(&mut source.tasks, &rows, &mut faults);
    faults.refuse_any().map(|()| source)
}

/// A row with no id is known by what it says, wherever it moves in the file. Equal rows are counted.
fn content_key(task: &TaskRecord, repeats: &mut HashMap<String, u32>) -> String {
    let mut content = serde_json::json!([task.title, task.instructions, task.task_type, task.variables]);
    content.sort_all_objects();
    let digest = Sha256::digest(content.to_string());
    let digest: String = digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    let start: String = task.title.iter().flat_map(|title| title.chars()).take(40).collect();
    let count = repeats.entry(digest.clone()).or_default();
    *count += 1;
    format!("{start} #{digest}-{count}")
}
