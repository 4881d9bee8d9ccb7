//! The filters above a board or a list. They live in the URL, and apply as they change.

use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::tasks::{Priority, Status};
use crate::web::ui::{link, options};

/// Each is an argument of `list_tasks` and `get_board`, which check them.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Filters {
    query: String,
    status: String,
    priority: String,
    assignee: String,
    tag: String,
    state: String,
}

impl Filters {
    pub fn arguments(&self, project: Option<&str>, fields: &[&str], limit: usize) -> Value {
        let mut arguments = json!(self);
        (arguments["projectId"], arguments["fields"], arguments["limit"]) =
            (json!(project), json!(fields), json!(limit));
        arguments
    }

    pub fn any(&self) -> bool {
        self.pairs(&self.state).iter().any(|(_, value)| !value.is_empty())
    }

    /// `path` with these filters, narrowed to one column.
    pub fn link(&self, path: &str, state: &str) -> String {
        link(path, self.pairs(state))
    }

    fn pairs<'a>(&'a self, state: &'a str) -> [(&'a str, &'a str); 6] {
        let Self { query, status, priority, assignee, tag, .. } = self;
        [
            ("query", query),
            ("status", status),
            ("priority", priority),
            ("assignee", assignee),
            ("tag", tag),
            ("state", state),
        ]
    }

    pub fn bar(&self, path: &str, autofocus: bool) -> Markup {
        html! {
            form.filters #filters role="search" autocomplete="off" data-filter {
                input type="search" name="query" value=(self.query) placeholder="Search" aria-label="Search"
                    data-key="/" autofocus[autofocus];
                select name="status" aria-label="Status" {
                    option value="" {
                        "Any status"
                    } (options(Status::ALL.iter().copied(), self.status.parse().ok()))
                }
                select name="priority" aria-label="Priority" {
                    option value="" {
                        "Any priority"
                    } (options(Priority::ALL.iter().copied(), self.priority.parse().ok()))
                }
                input name="assignee" value=(self.assignee) placeholder="Assignee"
                    aria-label="Assignee, agent or @me";
                input name="tag" value=(self.tag) placeholder="Tag" aria-label="Tag";
                @if !self.state.is_empty() { input name="state" value=(self.state) aria-label="Column"; }
                a.button.ghost.clear href=(path) { "Clear" }
                button hidden { "Apply" }
            }
        }
    }
}
