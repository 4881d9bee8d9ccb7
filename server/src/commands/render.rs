//! Any answer, laid out for people: a list of objects is a table, and an object a list of fields.

use console::{Alignment, measure_text_width, pad_str, style};
use serde_json::{Map, Value};

use super::flags::kebab_case;
use crate::terminal::{one_line, printable};

const CELL_WIDTH: usize = 60;
/// Users' own JSON, which is shown as it is.
const OWN_DATA: &[&str] = &["result", "outputs", "variables", "checkpoint"];

pub(super) fn for_people(answer: &Value) -> String {
    let Value::Object(answer) = answer else { return printable(&text(answer)) };
    // An answer leads with what was asked for, which needs no heading.
    let mut rest = answer.iter().peekable();
    let subject = rest.next_if(|(_, value)| value.is_object() || is_table(value));
    let subject = subject.map(|(name, value)| match value.as_array().is_some_and(Vec::is_empty) {
        true => format!("No {}.", label(name)),
        false => block(value),
    });
    let parts = subject.into_iter().chain([fields(rest.collect())]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn block(value: &Value) -> String {
    match value {
        Value::Object(object) => fields(object.iter().collect()),
        Value::Array(rows) if is_table(value) => {
            table(&rows.iter().filter_map(Value::as_object).collect::<Vec<_>>())
        }
        Value::Array(items) if items.iter().any(|item| text(item).contains(' ')) => {
            items.iter().map(|item| format!("- {}", printable(&text(item)))).collect::<Vec<_>>().join("\n")
        }
        _ => printable(&text(value)),
    }
}

fn fields(fields: Vec<(&String, &Value)>) -> String {
    let width = fields.iter().map(|(name, _)| measure_text_width(&label(name))).max().unwrap_or_default();
    let next_line = format!("\n{}  ", " ".repeat(width));
    let line = |(name, value): &(&String, &Value)| {
        let is_json = OWN_DATA.contains(&name.as_str()) && !value.is_string();
        let value = if is_json { printable(&format!("{value:#}")) } else { block(value) };
        let name = style(pad(&label(name), width)).dim();
        format!("{name}  {}", value.trim_end().replace('\n', &next_line))
    };
    fields.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn table(rows: &[&Map<String, Value>]) -> String {
    let mut columns: Vec<&String> = Vec::new();
    for (name, _) in rows.iter().copied().flatten() {
        if !columns.contains(&name) && !is_redundant(name, rows[0]) {
            columns.push(name);
        }
    }
    let cells = |row: &&Map<_, _>| {
        columns
            .iter()
            .map(|name| one_line(&row.get(*name).map(text).unwrap_or_default(), CELL_WIDTH))
            .collect()
    };
    let header = columns.iter().map(|name| label(name).to_uppercase()).collect();
    grid(&[header].into_iter().chain(rows.iter().map(cells)).collect::<Vec<_>>())
}

/// Aligns the columns. The first row is the header.
pub(super) fn grid(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or_default();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let line =
            row.iter().zip(&widths).map(|(cell, width)| pad(cell, *width)).collect::<Vec<_>>().join("  ");
        if index == 0 { style(line.trim_end()).bold().to_string() } else { line.trim_end().to_owned() }
    };
    rows.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// A UUID tells a person nothing that a ref or a name beside it does not.
fn is_redundant(column: &str, row: &Map<String, Value>) -> bool {
    let is_uuid = matches!(column, "id" | "taskId") && row.get(column).is_some_and(|id| text(id).len() == 36);
    is_uuid && ["ref", "name", "task"].iter().any(|name| row.contains_key(*name))
}

fn is_table(value: &Value) -> bool {
    value.as_array().is_some_and(|rows| rows.iter().all(Value::is_object))
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}={}", text(value))).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}

/// As the flag of that name is spelled. A name that is not camelCase is a user's own, and stays.
fn label(name: &str) -> String {
    one_line(
        &if name.starts_with(char::is_lowercase) { kebab_case(name) } else { name.to_owned() },
        CELL_WIDTH,
    )
}

fn pad(text: &str, width: usize) -> String {
    pad_str(text, width, Alignment::Left, None).into_owned()
}
