//! What `get_task` can include beside the task.

use std::collections::BTreeSet;

use super::{Budget, ROW, TASK, TaskView, view_sql};
use crate::activity::{Event, SELECT_EVENTS, events_sql};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::links::{
    Attachment, Comment, Dependency, SELECT_ATTACHMENTS, SELECT_COMMENTS, SELECT_DEPENDENCIES,
};
use crate::macros::word_enum;
use crate::planning::{Question, SELECT_QUESTIONS};
use crate::workflow::{Move, Workflow};

/// Rows in each list, and with `full`.
const ROWS: usize = 50;
const FULL_ROWS: usize = 500;

word_enum! {
    pub(super) enum Part {
        All = "all",
        Transitions = "transitions",
        Questions = "questions",
        Comments = "comments",
        Dependencies = "dependencies",
        Subtasks = "subtasks",
        Attachments = "attachments",
        Attempts = "attempts",
        Audit = "audit" | "events",
    }
}

/// Questions, comments, attempts and the audit are newest first.
#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Related {
    pub transitions: Option<Vec<Move<String>>>,
    pub questions: Option<Vec<Question>>,
    pub comments: Option<Vec<Comment>>,
    pub dependencies: Option<Vec<Dependency>>,
    pub subtasks: Option<Vec<TaskView>>,
    pub attachments: Option<Vec<Attachment>>,
    pub attempts: Option<Vec<Attempt>>,
    pub audit: Option<Vec<Event>>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub actor: String,
    pub agent_name: Option<String>,
    /// work or review
    pub purpose: String,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// completed, failed, expired, released, asked or moved; absent while it lasts
    pub outcome: Option<String>,
    pub note: Option<String>,
}

impl Part {
    pub fn expand(parts: impl Iterator<Item = Self>) -> BTreeSet<Self> {
        let parts = parts.flat_map(|part| if part == Self::All { Self::ALL.to_vec() } else { vec![part] });
        parts.filter(|part| *part != Self::All).collect()
    }

    pub fn query(self, call: &Call, full: bool) -> Statement {
        let text = match self {
            Self::All | Self::Transitions => {
                formatcp!("SELECT workflow FROM projects WHERE id = (SELECT project FROM tasks WHERE id = {TASK})")
            }
            Self::Questions => formatcp!("{SELECT_QUESTIONS} WHERE q.task = {TASK} ORDER BY q.id DESC LIMIT :limit"),
            Self::Comments => formatcp!("{SELECT_COMMENTS} WHERE c.task = {TASK} ORDER BY c.id DESC LIMIT :limit"),
            Self::Dependencies => formatcp!("{SELECT_DEPENDENCIES} WHERE l.task = {TASK} OR l.target = {TASK} LIMIT :limit"),
            Self::Subtasks => {
                formatcp!("SELECT {ROW} FROM tasks t WHERE t.id IN (SELECT id FROM tasks WHERE parent = {TASK} AND status <> 'deleted' ORDER BY id LIMIT :limit)")
            }
            Self::Attachments => formatcp!("{SELECT_ATTACHMENTS} WHERE a.task = {TASK} ORDER BY a.id LIMIT :limit"),
            Self::Attempts => formatcp!(
                "SELECT (SELECT name FROM actors WHERE id = actor) AS actor, agent AS agentName, purpose, outcome,
                   started_at AS startedAt, ended_at AS endedAt, substr(note, 1, 4000) AS note
                 FROM leases WHERE task = {TASK} ORDER BY id DESC LIMIT :limit"
            ),
            Self::Audit => formatcp!("{SELECT_EVENTS} AND e.task = {TASK} ORDER BY e.id DESC LIMIT :limit"),
        };
        view_sql(call, events_sql(call, text)).bind(":limit", if full { FULL_ROWS } else { ROWS })
    }
}

impl Related {
    pub(super) fn of<'a>(
        call: &Call,
        task: &TaskView,
        parts: impl Iterator<Item = (Part, &'a Rows)>,
    ) -> Result<Self> {
        let mut related = Self::default();
        for (part, rows) in parts {
            match part {
                Part::All | Part::Transitions => {
                    related.transitions = Some(rows.scalar::<Workflow>()?.available(&task.state))
                }
                Part::Questions => related.questions = Some(rows.all()?),
                Part::Comments => related.comments = Some(rows.all()?),
                Part::Dependencies => related.dependencies = Some(rows.all()?),
                Part::Subtasks => related.subtasks = Some(TaskView::all(call, rows)?),
                Part::Attachments => related.attachments = Some(rows.all()?),
                Part::Attempts => related.attempts = Some(rows.all()?),
                Part::Audit => related.audit = Some(rows.all()?),
            }
        }
        related.audit.iter_mut().flatten().for_each(Event::shorten);
        Ok(related)
    }

    pub(super) fn fit(&mut self, budget: &mut Budget) {
        fn fit<T: Serialize>(budget: &mut Budget, items: &mut Option<Vec<T>>, name: &str, tool: &str) {
            let whole = items.as_ref().is_none_or(|items| items.len() < ROWS);
            budget.list(items, whole, 6000, || format!("{name}: full: true gives more, and {tool} all"));
        }
        fit(budget, &mut self.transitions, "transitions", "get_workflow");
        fit(budget, &mut self.questions, "questions", "list_questions");
        fit(budget, &mut self.comments, "comments", "list_comments");
        fit(budget, &mut self.dependencies, "dependencies", "list_dependencies");
        fit(budget, &mut self.subtasks, "subtasks", "list_tasks with parentId");
        fit(budget, &mut self.attachments, "attachments", "list_attachments");
        fit(budget, &mut self.attempts, "attempts", "list_events");
        fit(budget, &mut self.audit, "audit", "list_events");
    }
}
