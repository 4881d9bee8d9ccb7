//! Tasks as CSV in which no cell is a formula.

use anyhow::Result;
use serde_json::Value;

const ALWAYS: [&str; 12] = [
    "ref",
    "id",
    "title",
    "status",
    "state",
    "priority",
    "tags",
    "assignee",
    "agentName",
    "dueAt",
    "parentId",
    "dependsOn",
];

/// The columns that each of `list_tasks`' fields adds.
const FIELDS: [(&str, &[&str]); 13] = [
    ("instructions", &["instructions"]),
    ("description", &["instructions"]),
    ("criteria", &["criteria"]),
    ("variables", &["variables"]),
    ("result", &["result"]),
    ("outputs", &["outputs"]),
    ("error", &["error"]),
    ("checkpoint", &["checkpoint"]),
    ("blockedBy", &["blockedBy"]),
    ("attempts", &["attempts", "maxRetries"]),
    ("lease", &["worker", "leaseExpiresAt"]),
    ("times", &["createdAt", "updatedAt", "startedAt", "completedAt"]),
    ("settings", &["locks", "notBefore", "review", "batchId", "typeName", "parentRef", "createdBy"]),
];

/// What makes a spreadsheet run a cell, after any white space. The wide forms do so in East Asian locales.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Sheet {
    columns: Vec<&'static str>,
    /// What the first rows come after, until they are written.
    start: Option<&'static str>,
}

impl Sheet {
    /// Excel reads a file as UTF-8 only after a byte-order mark, which a pipe's reader would not expect.
    pub fn new(fields: &[String], is_file: bool) -> Self {
        let asked = fields
            .iter()
            .filter_map(|field| FIELDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(field.trim())));
        let columns = ALWAYS.iter().chain(asked.flat_map(|(_, columns)| *columns)).copied().collect();
        Self { columns, start: Some(if is_file { "\u{feff}" } else { "" }) }
    }

    /// Every cell is quoted, so that none splits where the separator is a semicolon.
    pub fn rows(&mut self, tasks: &[Value]) -> Result<Vec<u8>> {
        let start = self.start.take();
        let mut writer = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::Always)
            .from_writer(Vec::from(start.unwrap_or_default()));
        if start.is_some() {
            writer.write_record(&self.columns)?;
        }
        for task in tasks {
            writer.write_record(self.columns.iter().map(|column| cell(column, &task[column])))?;
        }
        Ok(writer.into_inner()?)
    }
}

fn cell(column: &str, value: &Value) -> String {
    let words = || value.as_array().into_iter().flatten().filter_map(Value::as_str);
    match (column, value) {
        (_, Value::Null) => String::new(),
        (_, Value::String(text)) => guarded(text.clone()),
        ("tags" | "dependsOn" | "locks", _) => guarded(words().collect::<Vec<_>>().join(", ")),
        ("criteria", _) => guarded(words().map(|item| format!("* {item}")).collect::<Vec<_>>().join("\n")),
        (_, json) => json.to_string(),
    }
}

fn guarded(text: String) -> String {
    if needs_guard(&text) { format!("'{text}") } else { text }
}

/// A cell's text without the apostrophe that an export put before it.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Text that looks guarded already gets another apostrophe, so that taking one off is always right.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(FORMULA_STARTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_short_text_stays_a_formula_or_is_changed_by_the_round_trip() {
        let letters = ["", "'", "=", "-", " ", "\t", "a"];
        for text in letters
            .iter()
            .flat_map(|a| letters.iter().flat_map(move |b| letters.map(|c| format!("{a}{b}{c}"))))
        {
            let cell = guarded(text.clone());
            assert!(!cell.trim_start().starts_with(FORMULA_STARTS), "{text:?}");
            assert_eq!(unguarded(&cell), text);
        }
    }
}
