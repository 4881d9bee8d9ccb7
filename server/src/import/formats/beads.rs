//! Beads' `issues.jsonl`.

use anyhow::Result;
use serde::Deserialize;
use taskyard_core::Timestamp;
use taskyard_core::db::Json;
use taskyard_core::links::LinkKind;
use taskyard_core::transfer::{CommentRecord, LinkRecord, TaskRecord};

use super::json_lines;
use crate::import::json::{Rest, object};
use crate::import::source::{Source, criteria, instructions};
use crate::import::words::{below_highest, plain, set_status};

const BOOKKEEPING: &[&str] =
    &["_type", "content_hash", "source_repo", "dependency_count", "dependent_count", "comment_count"];

#[derive(Deserialize)]
struct Issue {
    id: String,
    title: String,
    description: Option<String>,
    design: Option<String>,
    acceptance_criteria: Option<String>,
    notes: Option<String>,
    status: Option<String>,
    /// 0 is the highest.
    priority: Option<u32>,
    issue_type: Option<String>,
    assignee: Option<String>,
    close_reason: Option<String>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    closed_at: Option<Timestamp>,
    due_at: Option<Timestamp>,
    defer_until: Option<Timestamp>,
    #[serde(default)]
    labels: Vec<String>,
    #[serde(default)]
    comments: Vec<Comment>,
    #[serde(default)]
    dependencies: Vec<Dependency>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
struct Comment {
    author: Option<String>,
    text: String,
    created_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Dependency {
    depends_on_id: String,
    #[serde(rename = "type")]
    kind: String,
}

pub fn read(text: &str) -> Result<Source> {
    let mut source = Source::default();
    for line in json_lines(text) {
        let (place, line) = line?;
        if line.get("_type").is_some_and(|kind| kind != "issue") {
            source.notes.add(format!("A line of the type {} is not a task.", line["_type"]), &place);
        } else if line["status"] == "tombstone" {
            source.notes.add("A deleted issue is left out.", line["id"].as_str().unwrap_or(&place));
        } else {
            let task = record(&mut source, object(line, place)?);
            source.tasks.push(task);
        }
    }
    Ok(source)
}

fn record(source: &mut Source, issue: Issue) -> TaskRecord {
    source.leave_out(&issue.id, &issue.rest, BOOKKEEPING);
    let comment = |Comment { author, text, created_at }| CommentRecord {
        author,
        body: text,
        created_at,
        ..CommentRecord::default()
    };
    let mut task = TaskRecord {
        key: issue.id,
        title: Some(issue.title),
        instructions: instructions(issue.description, [("Design", issue.design), ("Notes", issue.notes)]),
        criteria: criteria(issue.acceptance_criteria.as_deref()),
        priority: issue.priority.map(below_highest),
        tags: issue.labels.into_iter().chain(issue.issue_type.filter(|kind| kind != "task")).collect(),
        assignee: issue.assignee,
        result: issue.close_reason.map(|reason| Json(reason.into())),
        created_at: issue.created_at,
        updated_at: issue.updated_at,
        completed_at: issue.closed_at,
        due_at: issue.due_at,
        not_before: issue.defer_until,
        comments: issue.comments.into_iter().map(comment).collect(),
        ..TaskRecord::default()
    };
    set_status(&mut task, issue.status.as_deref());
    for Dependency { depends_on_id: target, kind } in issue.dependencies {
        let kind = match plain(&kind).as_str() {
            "parentchild" if task.parent.is_none() => {
                task.parent = Some(target);
                continue;
            }
            "blocks" => LinkKind::DependsOn,
            "discoveredfrom" => LinkKind::DiscoveredFrom,
            "related" | "relatesto" => LinkKind::RelatesTo,
            _ => {
                source.notes.add(format!("A link of the type {kind:?} becomes relates_to."), &task.key);
                LinkKind::RelatesTo
            }
        };
        task.links.push(LinkRecord::new(kind, target));
    }
    task
}
