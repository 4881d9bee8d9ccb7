//! TaskFlow's tool and argument names, as a table over the same operations.

use rmcp::model::Tool;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::tools::describe;
use crate::access::{Caller, Role};
use crate::catalog::{self, Arguments, Call, Entry, schema};
use crate::{Error, Result};

use Rename::{Always, Named, Task};

pub(super) struct Renamed {
    name: &'static str,
    operation: &'static str,
    arguments: &'static [Rename],
    /// Where TaskFlow asks for more than the operation does.
    role: Role,
}

pub(super) enum Rename {
    /// Theirs, then ours.
    Named(&'static str, &'static str),
    /// Their board, number and ref arguments, then our one argument for a task.
    Task([&'static str; 3], &'static str),
    /// Our argument, and the value that the tool implies.
    Always(&'static str, &'static str),
}

pub(super) const BOARD: Rename = Named("slug", "projectId");
pub(super) const TASK: Rename = Task(["slug", "num", "task_ref"], "taskId");
const BOARD_NAME: Rename = Named("name", "title");
const DESCRIPTION: Rename = Named("description", "instructions");
const DUE_DATE: Rename = Named("due_date", "dueAt");
const DEPENDENCY: Rename = Task(["depends_on_board", "depends_on_num", "depends_on_ref"], "dependsOn");

const TOOLS: &[Renamed] = &[
    tool("task_create", "create_task", &[BOARD, DESCRIPTION, DUE_DATE]),
    tool("task_update", "update_task", &[TASK, DESCRIPTION, DUE_DATE]),
    tool("task_transition", "transition_task", &[TASK]),
    tool("task_delete", "delete_task", &[TASK]),
    tool("task_get", "get_task", &[TASK]),
    tool("task_detail", "get_task", &[TASK, Always("include", "all")]),
    tool("task_search", "list_tasks", &[BOARD, Named("q", "query")]),
    tool("board_create", "create_project", &[BOARD_NAME, Named("slug", "name")]),
    tool("board_update", "update_project", &[BOARD, BOARD_NAME]),
    admin_tool("board_delete", "update_project", &[BOARD, Always("status", "closed")]),
    tool("board_reassign", "move_tasks", &[BOARD, Named("target_board", "toProjectId")]),
    tool("workflow_set", "set_workflow", &[BOARD]),
    tool("workflow_health", "check_workflow", &[BOARD]),
    tool("comment_create", "add_comment", &[TASK]),
    tool("comment_update", "update_comment", &[Named("id", "commentId")]),
    tool("dependency_create", "add_dependency", &[TASK, DEPENDENCY, Named("dep_type", "type")]),
    tool("dependency_delete", "remove_dependency", &[Named("id", "dependencyId")]),
    tool("attachment_create", "add_attachment", &[TASK, Named("ref_type", "type")]),
    tool("attachment_delete", "remove_attachment", &[Named("id", "attachmentId")]),
    tool("task_audit", "list_events", &[TASK]),
    tool("board_audit", "list_events", &[BOARD]),
    tool("actor_create", "create_actor", &[]),
    tool("actor_rotate_key", "rotate_key", &[]),
    tool("actor_update", "update_actor", &[]),
    tool("webhook_create", "create_webhook", &[]),
    tool("webhook_update", "update_webhook", &[]),
    tool("webhook_delete", "delete_webhook", &[]),
];

const fn tool(name: &'static str, operation: &'static str, arguments: &'static [Rename]) -> Renamed {
    Renamed { name, operation, arguments, role: Role::ReadOnly }
}

const fn admin_tool(name: &'static str, operation: &'static str, arguments: &'static [Rename]) -> Renamed {
    Renamed { name, operation, arguments, role: Role::Admin }
}

pub(super) fn find(name: &str) -> Option<&'static Renamed> {
    TOOLS.iter().find(|tool| tool.name == name)
}

pub(super) fn tools(caller: &Caller) -> impl Iterator<Item = Tool> {
    TOOLS.iter().filter_map(|tool| {
        let entry = tool.permitted(caller).ok()?;
        let mut schema = schema::published(entry.input_schema(), false);
        tool.arguments.iter().for_each(|rename| rename.apply_to_schema(&mut schema));
        Some(describe(tool.name, entry, schema))
    })
}

impl Renamed {
    pub async fn dispatch(&self, call: &mut Call, mut arguments: Arguments) -> Result<Box<RawValue>> {
        let entry = self.permitted(&call.caller)?;
        self.arguments.iter().try_for_each(|rename| rename.apply(&mut arguments))?;
        call.dispatch(entry, arguments).await
    }

    fn permitted(&self, caller: &Caller) -> Result<&'static Entry> {
        let entry = catalog::named(self.operation)?;
        caller.require(self.role, self.name)?;
        caller.permit(&entry.spec).map(|()| entry)
    }
}

impl Rename {
    pub fn apply(&self, arguments: &mut Arguments) -> Result<()> {
        let mut take =
            |name: &str| arguments.shift_remove(name).filter(|value| !value.is_null() && value != "");
        let (ours, value) = match *self {
            Named(theirs, ours) => (ours, take(theirs)),
            Always(ours, value) => (ours, Some(value.into())),
            Task([board, number, reference], ours) => match (take(board), take(number), take(reference)) {
                (_, _, reference @ Some(_)) | (None, None, reference) => (ours, reference),
                (Some(board), Some(number), None) => {
                    (ours, Some(format!("{}/{}", plain(&board), plain(&number)).into()))
                }
                _ => return Err(Error::invalid(format!("Give both {board} and {number}, or {reference}."))),
            },
        };
        arguments.extend(value.map(|value| (ours.to_owned(), value)));
        Ok(())
    }

    fn apply_to_schema(&self, schema: &mut Arguments) {
        let (Named(_, ours) | Task(_, ours) | Always(ours, _)) = *self;
        if let Some(Value::Array(required)) = schema.get_mut("required")
            && let Some(position) = required.iter().position(|name| name == ours)
        {
            match *self {
                Named(theirs, _) => required[position] = theirs.into(),
                _ => drop(required.remove(position)),
            }
        }
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        let property = properties.shift_remove(ours);
        match *self {
            Named(theirs, _) => properties.extend(property.map(|property| (theirs.to_owned(), property))),
            Task([board, number, reference], _) => properties.extend([
                (board.to_owned(), json!({ "type": "string" })),
                (number.to_owned(), json!({ "type": "integer" })),
                (reference.to_owned(), json!({ "type": "string", "description": format!("Like platform/3, in place of {board} and {number}") })),
            ]),
            Always(..) => {}
        }
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
