//! Backlog.md's folder: a Markdown file for each task.

mod document;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use taskyard_core::Timestamp;
use taskyard_core::db::Json;
use taskyard_core::transfer::TaskRecord;
use taskyard_core::workflow::Kind;

use self::document::Document;
use crate::import::json::{Id, Rest};
use crate::import::source::{Source, attachment, depends_on, read_text};
use crate::import::words::{hold, set_status};

/// Where an id repeats, the earlier folder's task is the one that others mean.
const FOLDERS: [&str; 5] = ["tasks", "completed", "drafts", "archive/tasks", "archive/drafts"];

#[derive(Default, Deserialize)]
struct Config {
    #[serde(default)]
    statuses: Vec<String>,
}

#[derive(Deserialize)]
struct FrontMatter {
    id: Id,
    title: Id,
    status: Option<String>,
    priority: Option<String>,
    milestone: Option<Id>,
    parent_task_id: Option<Id>,
    created_date: Option<Timestamp>,
    updated_date: Option<Timestamp>,
    due_date: Option<Timestamp>,
    assignee: Option<Names>,
    #[serde(default)]
    labels: Vec<Id>,
    #[serde(default)]
    dependencies: Vec<Id>,
    #[serde(default)]
    references: Vec<String>,
    #[serde(default)]
    documentation: Vec<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a name or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
struct Milestone {
    id: Id,
    title: Id,
}

pub fn read(root: &Path) -> Result<Source> {
    let config = Some(root.join("config.yml")).filter(|path| path.exists());
    let config = config.map(|path| anyhow::Ok(yaml_serde::from_str(&read_text(&path)?)?));
    let config: Config = config.transpose().context("config.yml")?.unwrap_or_default();
    let mut milestones = HashMap::new();
    for path in markdown_files(&root.join("milestones"))? {
        let Milestone { id, title } = Document::read(&path)?.front;
        milestones.insert(id.to_string(), title.to_string());
    }

    let (mut source, mut keys) = (Source::default(), HashSet::new());
    for folder in FOLDERS {
        for path in markdown_files(&root.join(folder))? {
            let mut task = record(&mut source, Document::read(&path)?, &milestones);
            place(&mut task, folder, &config);
            if !keys.insert(task.key.clone()) {
                source.notes.add("The id is used again, and links to it lead to the first task.", &task.key);
                task.key = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
            }
            source.tasks.push(task);
        }
    }
    let numbers = |key: &str| {
        key.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect::<Vec<u64>>()
    };
    source.tasks.sort_by_cached_key(|task| numbers(&task.key));
    Ok(source)
}

fn markdown_files(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".md") && !name.starts_with('.') && name != "readme.md"
    });
    paths.sort();
    Ok(paths)
}

fn record(
    source: &mut Source,
    document: Document<FrontMatter>,
    milestones: &HashMap<String, String>,
) -> TaskRecord {
    let Document { front, body } = document;
    let key = front.id.to_string().to_uppercase();
    // A bare number has the prefix of the task that names it.
    let other = |id: &Id| match (id.to_string().to_uppercase(), key.rsplit_once('-')) {
        (id, Some((prefix, _))) if !id.contains('-') => format!("{prefix}-{id}"),
        (id, _) => id,
    };
    let mut assignees = match front.assignee {
        Some(Names::One(name)) => vec![name],
        Some(Names::Many(names)) => names,
        None => Vec::new(),
    }
    .into_iter();
    let mut task = TaskRecord {
        title: Some(front.title.to_string()),
        instructions: body.instructions(),
        criteria: body.criteria(),
        result: body.summary().map(|summary| Json(summary.into())),
        comments: body.comments(),
        priority: source.priority(&key, front.priority.as_deref()),
        tags: front.labels.iter().map(Id::to_string).collect(),
        batch_id: front
            .milestone
            .map(|id| id.to_string())
            .map(|id| milestones.get(&id).cloned().unwrap_or(id)),
        assignee: assignees.next().map(|name| name.trim_start_matches('@').to_owned()),
        parent: front.parent_task_id.as_ref().map(other),
        links: front.dependencies.iter().map(other).map(depends_on).collect(),
        attachments: front
            .references
            .into_iter()
            .chain(front.documentation)
            .map(|path| attachment(path, None))
            .collect(),
        created_at: front.created_date,
        updated_at: front.updated_date,
        due_at: front.due_date,
        key,
        ..TaskRecord::default()
    };
    if assignees.next().is_some() {
        source.notes.add("Only the first assignee is kept.", &task.key);
    }
    source.leave_out(&task.key, &front.rest, &["ordinal", "subtasks"]);
    set_status(&mut task, front.status.as_deref());
    task
}

/// A folder says more than a status does. Of the board's own statuses, the first is to do and the last is done.
fn place(task: &mut TaskRecord, folder: &str, config: &Config) {
    let is = |status: Option<&String>| {
        status.zip(task.state.as_ref()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let at_either_end = [(config.statuses.first(), Kind::Queued), (config.statuses.last(), Kind::Completed)];
    task.kind = task.kind.or(at_either_end.into_iter().find(|(status, _)| is(*status)).map(|(_, kind)| kind));
    match folder {
        "tasks" => {}
        "drafts" => hold(task),
        "completed" if task.kind != Some(Kind::Cancelled) => task.kind = Some(Kind::Completed),
        _ => task.kind = task.kind.filter(|kind| *kind == Kind::Completed).or(Some(Kind::Cancelled)),
    }
}
