//! What a reader makes of a file, and the helpers that all readers share.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use taskyard_core::links::{AttachmentKind, LinkKind};
use taskyard_core::transfer::{AttachmentRecord, LinkRecord, ProjectRecords, TaskRecord};

use super::report::Notes;

/// One project's worth of a file. Its tasks' keys are the file's own ids.
#[derive(Default)]
pub struct Source {
    pub records: ProjectRecords,
    pub tasks: Vec<TaskRecord>,
    pub notes: Notes,
}

const MAX_FILE_BYTES: u64 = 2 << 30;

/// UTF-8, or what a byte-order mark says it is. Lines end in `\n`.
pub fn read_text(path: &Path) -> Result<String> {
    ensure!(fs::metadata(path)?.len() <= MAX_FILE_BYTES, "A file may hold at most 2 GiB. Split it.");
    let bytes = fs::read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "It is not UTF-8 text. Save it as UTF-8 (in Excel, \"CSV UTF-8\").");
    ensure!(!text.contains('\0'), "It holds a NUL character. Save it as UTF-8 text.");
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn filled(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// Instructions made of a description and headed sections, of which empty ones are left out.
pub fn instructions<const N: usize>(
    description: Option<String>,
    sections: [(&str, Option<String>); N],
) -> Option<String> {
    let sections = sections
        .into_iter()
        .filter_map(|(heading, text)| Some(format!("## {heading}\n\n{}", filled(&text?)?)));
    filled(
        &description.as_deref().and_then(filled).into_iter().chain(sections).collect::<Vec<_>>().join("\n\n"),
    )
}

/// The items of a Markdown list, or else the whole text as one.
pub fn criteria(text: Option<&str>) -> Vec<String> {
    let text = text.unwrap_or_default();
    let item = |line: &str| {
        let item = line.strip_prefix("- ").or(line.strip_prefix("* "))?;
        filled(["[ ]", "[x]", "[X]"].iter().find_map(|mark| item.strip_prefix(mark)).unwrap_or(item))
    };
    let items: Option<Vec<_>> = text.lines().filter(|line| !line.trim().is_empty()).map(item).collect();
    items.unwrap_or_else(|| filled(text).into_iter().collect())
}

pub fn depends_on(target: String) -> LinkRecord {
    LinkRecord::new(LinkKind::DependsOn, target)
}

pub fn attachment(reference: String, label: Option<String>) -> AttachmentRecord {
    let is_url = reference.starts_with("https://") || reference.starts_with("http://");
    let kind = if is_url { AttachmentKind::Url } else { AttachmentKind::File };
    AttachmentRecord { kind, reference, label, created_by: None, created_at: None }
}
