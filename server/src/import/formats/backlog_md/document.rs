//! One of Backlog.md's files: YAML front matter, then sections under `##` headings.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use taskyard_core::transfer::CommentRecord;

use crate::import::json::object;
use crate::import::source::{filled, read_text};

const CRITERIA: [&str; 2] = ["Acceptance Criteria", "Definition of Done"];
const SUMMARY: &str = "Final Summary";
const COMMENTS: &str = "Comments";

pub struct Document<T> {
    pub front: T,
    pub body: Body,
}

/// Each section's heading and text, without the markers that Backlog.md puts around it.
pub struct Body(Vec<(String, String)>);

impl<T: DeserializeOwned> Document<T> {
    pub fn read(path: &Path) -> Result<Self> {
        let parse = || {
            let text = read_text(path)?;
            let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
            let (front, body) = parts.context("It has no front matter between two lines of ---.")?;
            let front = yaml_serde::from_str(&quote_mentions(front))?;
            anyhow::Ok(Self { front: object(front, "front matter")?, body: Body::parse(body) })
        };
        parse().with_context(|| path.file_name().unwrap_or_default().display().to_string())
    }
}

/// Backlog.md accepts `assignee: @ana`, which YAML does not.
fn quote_mentions(front: &str) -> String {
    let line = |line: &str| {
        let is_people = line.starts_with("assignee:")
            || line.starts_with("reporter:")
            || line.trim_start().starts_with("- @");
        if is_people { line.replace(" @", " ").replace("[@", "[") } else { line.to_owned() }
    };
    front.lines().map(line).collect::<Vec<_>>().join("\n")
}

impl Body {
    fn parse(text: &str) -> Self {
        let (mut sections, mut current) = (Vec::new(), ("Description".to_owned(), String::new()));
        // Between a pair of markers, a heading is part of the text.
        let mut open_markers = 0_u32;
        for line in text.lines() {
            let marker = line.trim().strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
            match (marker.and_then(|marker| marker.rsplit_once(':')), line.strip_prefix("## ")) {
                (Some((_, "BEGIN")), _) => open_markers += 1,
                (Some((_, "END")), _) => open_markers = open_markers.saturating_sub(1),
                (_, Some(heading)) if open_markers == 0 => {
                    sections
                        .push(std::mem::replace(&mut current, (heading.trim().to_owned(), String::new())));
                }
                _ => current.1.extend([line, "\n"]),
            }
        }
        sections.push(current);
        Self(sections.into_iter().filter_map(|(heading, text)| Some((heading, filled(&text)?))).collect())
    }

    /// Every section that has no field of its own.
    pub fn instructions(&self) -> Option<String> {
        let has_field = |heading: &str| {
            CRITERIA.iter().chain(&[SUMMARY, COMMENTS]).any(|own| heading.eq_ignore_ascii_case(own))
        };
        let sections = self.0.iter().filter(|(heading, _)| !has_field(heading)).map(|(heading, text)| {
            if heading == "Description" { text.clone() } else { format!("## {heading}\n\n{text}") }
        });
        filled(&sections.collect::<Vec<_>>().join("\n\n"))
    }

    /// Each is a line like `- [x] #1 Tests pass`.
    pub fn criteria(&self) -> Vec<String> {
        let lines = CRITERIA.iter().filter_map(|heading| self.section(heading)).flat_map(str::lines);
        let items = lines.flat_map(|line| crate::import::source::criteria(Some(line.trim())));
        let unnumbered = |item: String| match item.strip_prefix('#').and_then(|rest| rest.split_once(' ')) {
            Some((number, text)) if number.parse::<u32>().is_ok() => text.to_owned(),
            _ => item,
        };
        items.map(unnumbered).collect()
    }

    pub fn summary(&self) -> Option<&str> {
        self.section(SUMMARY)
    }

    /// Each is its `author:` and `created:` lines, then its text between two lines of `---`.
    pub fn comments(&self) -> Vec<CommentRecord> {
        let text = format!("\n{}\n", self.section(COMMENTS).unwrap_or_default());
        let mut comments = Vec::new();
        let mut next = CommentRecord::default();
        for part in text.split("\n---\n").filter_map(filled) {
            let field = |name: &str| part.lines().find_map(|line| filled(line.strip_prefix(name)?));
            if part.lines().all(|line| line.starts_with("author:") || line.starts_with("created:")) {
                next.author = field("author:").map(|name| name.trim_start_matches('@').to_owned());
                next.created_at = field("created:").and_then(|time| time.parse().ok());
            } else {
                comments.push(CommentRecord { body: part, ..std::mem::take(&mut next) });
            }
        }
        comments
    }

    fn section(&self, wanted: &str) -> Option<&str> {
        self.0.iter().find(|(heading, _)| heading.eq_ignore_ascii_case(wanted)).map(|(_, text)| text.as_str())
    }
}
