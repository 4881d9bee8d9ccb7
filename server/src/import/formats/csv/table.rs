//! Finding the separator, the header and the rows.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use csv::{Reader, ReaderBuilder, StringRecord};
use taskyard_core::task_types::TaskType;

use super::columns::{Column, Field, columns};
use super::faults::{Faults, Place};
use super::padding::without_padding;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const TITLE_ROWS: usize = 30;
/// How far into the file the header may end.
const HEADER_BYTES: usize = 1024 * 1024;
/// A row of our own after the file's. An unclosed quote swallows it, which the parser does not count as an error.
const LAST_ROW: &str = "\0";

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<(Place, StringRecord)>,
}

impl Table {
    pub fn parse(text: &str, task_type: Option<&TaskType>, faults: &mut Faults) -> Result<Self> {
        let (separator, position, header) = find_header(text, task_type)?;
        let columns = columns(header.iter(), task_type);
        if let Some(task_type) = task_type {
            let is_missing =
                |variable: &&String| !columns.iter().any(|column| column.variable.as_ref() == Some(variable));
            let missing: Vec<_> = task_type.variables.iter().filter(is_missing).collect();
            ensure!(missing.is_empty(), "The type {} needs columns named {missing:?}.", task_type.name);
        }

        let mut rows = rows_after(position, &without_padding(text, separator), separator)?;
        rows.retain(|(_, record)| !is_decoration(record) && *record != header);
        // Empty cells past the header's end are harmless in every row, but in just some they hide a shift.
        let width = rows.iter().map(|(_, record)| record.len()).min().unwrap_or(0).max(header.len());
        let is_too_long = |(_, record): &mut (Place, StringRecord)| {
            record.len() > width || !record.iter().skip(header.len()).all(is_blank)
        };
        let separator = char::from(separator);
        for (place, _) in rows.extract_if(.., is_too_long) {
            faults.in_row(
                place,
                format!("it has more cells than the header. Put quotes around any that hold {separator:?}."),
            );
        }
        Ok(Self { columns, rows })
    }
}

fn rows_after(header: usize, text: &str, separator: u8) -> Result<Vec<(Place, StringRecord)>> {
    let (mut rows, mut row) = (Vec::new(), 0);
    for (position, record) in reader(text, separator).into_records().enumerate() {
        let record = record?;
        let (byte, line) = record.position().map_or((0, 0), |start| (start.byte() as usize, start.line()));
        // The parser passes over empty lines, and says that a record starts before them.
        let rest = text.as_bytes().get(byte..).unwrap_or_default();
        let empty = rest.iter().take_while(|each| **each == b'\n').count() as u64;
        row += empty + 1;
        let place = Place { row, line: line + empty };
        if record.iter().eq([LAST_ROW]) {
            break;
        }
        ensure!(!record.as_slice().contains(LAST_ROW), "{place}: a quote opens and never closes.");
        rows.extend((position > header).then_some((place, record)));
    }
    Ok(rows)
}

fn reader(text: &str, separator: u8) -> Reader<impl Read> {
    let bytes = text.as_bytes().chain(&b"\n"[..]).chain(LAST_ROW.as_bytes());
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(bytes)
}

/// Of the first rows, under each separator, the earliest in which most names mean something.
fn find_header(text: &str, task_type: Option<&TaskType>) -> Result<(u8, usize, StringRecord)> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let text = without_padding(&text[..text.floor_char_boundary(HEADER_BYTES)], separator);
        let records: Vec<_> =
            reader(&text, separator).into_records().take(TITLE_ROWS).map_while(Result::ok).collect();
        records.into_iter().enumerate().map(move |(position, record)| (separator, position, record))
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

/// An empty row, a rule or the end of a code fence.
fn is_decoration(record: &StringRecord) -> bool {
    record.as_slice().chars().all(|each| each.is_whitespace() || "-=:`".contains(each))
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}
