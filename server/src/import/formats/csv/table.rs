//! Finding the separator, the header and the rows.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use csv::{Reader, ReaderBuilder, StringRecord};
use taskyard_core::task_types::TaskType;

use super::columns::{Column, Field, columns};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const TITLE_ROWS: usize = 30;
/// A row of our own after the file's. An unclosed quote swallows it, which the parser does not count as an error.
const LAST_ROW: &str = "\0";

pub struct Table {
    pub columns: Vec<Column>,
    /// Each with the line on which it starts.
    pub rows: Vec<(u64, StringRecord)>,
}

impl Table {
    pub fn parse(text: &str, task_type: Option<&TaskType>) -> Result<Self> {
        let (separator, position, header) = find_header(text, task_type)?;
        let columns = columns(header.iter(), task_type);
        if let Some(task_type) = task_type {
            let is_missing =
                |variable: &&String| !columns.iter().any(|column| column.variable.as_ref() == Some(variable));
            let missing: Vec<_> = task_type.variables.iter().filter(is_missing).collect();
            ensure!(missing.is_empty(), "The type {} needs columns named {missing:?}.", task_type.name);
        }

        let mut rows = Vec::new();
        for record in reader(text, separator).into_records().skip(position + 1) {
            let record = record?;
            let line = record.position().map_or(0, csv::Position::line);
            if record.iter().eq([LAST_ROW]) {
                return Ok(Self { columns, rows });
            }
            ensure!(!record.as_slice().contains(LAST_ROW), "line {line}: a quote opens and never closes.");
            ensure!(
                record.iter().skip(header.len()).all(is_blank),
                "line {line}: it has more cells than the header. Put quotes around any that hold {:?}.",
                char::from(separator)
            );
            if !record.iter().all(is_blank) && record != header {
                rows.push((line, record));
            }
        }
        bail!("A quote in the header opens and never closes.")
    }
}

fn reader(text: &str, separator: u8) -> Reader<impl Read> {
    let bytes = text.as_bytes().chain(&b"\n"[..]).chain(LAST_ROW.as_bytes());
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(bytes)
}

/// Of the first rows, under each separator, the earliest in which most names mean something.
fn find_header(text: &str, task_type: Option<&TaskType>) -> Result<(u8, usize, StringRecord)> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let records = reader(text, separator).into_records().take(TITLE_ROWS).map_while(Result::ok);
        records.enumerate().map(move |(position, record)| (separator, position, record))
    });
    let scored = candidates.filter_map(|candidate| {
        let columns = columns(candidate.2.iter(), task_type);
        let says_what_to_do = |column: &Column| {
            column.variable.is_some() || matches!(column.field, Some(Field::Title | Field::Instructions))
        };
        let meanings: HashSet<_> = columns.iter().map(|column| (column.field, &column.variable)).collect();
        let known = meanings.into_iter().filter(|meaning| *meaning != (None, &None)).count();
        let named = candidate.2.iter().filter(|name| !is_blank(name)).count();
        columns.iter().any(says_what_to_do).then_some((std::cmp::Reverse((known, named.min(2))), candidate))
    });
    let best = scored.min_by_key(|(score, (_, position, _))| (*score, *position));
    best.map(|(_, candidate)| candidate).with_context(|| match task_type {
        Some(task_type) => {
            format!("No header names the variables of {}: {:?}.", task_type.name, task_type.variables)
        }
        None => "No header has a column named title, summary, name, task or description.".to_owned(),
    })
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}
