//! CSV from a tracker or a spreadsheet, read by the names in its header.

mod columns;
mod dates;
mod row;
mod table;

use std::collections::HashMap;

use anyhow::{Context, Result};
use clap::Args;
use sha2::{Digest, Sha256};
use taskyard_core::task_types::TaskType;
use taskyard_core::transfer::TaskRecord;

use self::columns::Field;
use self::dates::DateOrder;
use self::row::Row;
use self::table::Table;
use crate::import::source::{Source, depends_on};

#[derive(Args)]
#[command(next_help_heading = "CSV")]
pub struct CsvOptions {
    /// Make each row a task of this type, with its columns as the variables
    #[arg(long = "type", value_name = "TYPE", requires = "project")]
    pub task_type: Option<String>,
    /// How to read dates like 01/02/2027, where the file does not show it
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Where priorities are numbers: the one that means critical
    #[arg(long, value_name = "NUMBER")]
    highest_priority: Option<u32>,
}

pub fn read(text: &str, options: &CsvOptions, task_type: Option<&TaskType>) -> Result<Source> {
    let table = Table::parse(text, task_type)?;
    let rows = || table.rows.iter().map(|(line, cells)| (line, Row { columns: &table.columns, cells }));
    let dates = rows().flat_map(|(_, row)| Field::DATES.into_iter().filter_map(move |field| row.cell(field)));
    let date_order = options.date_order.or_else(|| DateOrder::shown_by(dates));

    let (mut source, mut repeats) = (Source::default(), HashMap::new());
    for (line, row) in rows() {
        let place = format!("line {line}");
        let mut task =
            row.task(&mut source, &place, task_type, date_order, options.highest_priority).context(place)?;
        if task.key.is_empty() {
            task.key = content_key(&task, &mut repeats);
        }
        source.tasks.push(task);
    }
    link(&mut source, &rows().map(|(_, row)| row).collect::<Vec<_>>());
    Ok(source)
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

/// A cell may name another row by any of its ids, or by its title.
fn link(source: &mut Source, rows: &[Row]) {
    let mut positions = HashMap::new();
    for field in [Field::Id, Field::Title] {
        for (position, row) in rows.iter().enumerate() {
            for name in row.cells_of(field) {
                positions.entry(name.to_lowercase()).or_insert(position);
            }
        }
    }
    let find = |name: &str| positions.get(&name.to_lowercase()).copied();
    let keys: Vec<_> = source.tasks.iter().map(|task| task.key.clone()).collect();
    let key_of = |name: &str| find(name).map_or(name, |position| &keys[position]).to_owned();
    for (position, row) in rows.iter().enumerate() {
        // A title may hold commas of its own.
        let names = |field| {
            row.cells_of(field)
                .flat_map(|cell| if find(cell).is_some() { vec![cell.to_owned()] } else { row::list(cell) })
        };
        source.tasks[position].parent = row.cell(Field::Parent).map(key_of);
        source.tasks[position].links.extend(names(Field::DependsOn).map(|name| depends_on(key_of(&name))));
        for name in names(Field::Blocks) {
            match find(&name) {
                Some(blocked) => source.tasks[blocked].links.push(depends_on(keys[position].clone())),
                None => source.tasks[position].links.push(depends_on(name)),
            }
        }
    }
    // Jira gives each link at both its ends.
    for task in &mut source.tasks {
        task.links.sort_by(|a, b| a.target.cmp(&b.target));
        task.links.dedup_by(|a, b| a.target == b.target);
    }
}
