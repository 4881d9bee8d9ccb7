//! Picking tasks, and the bar that changes them all. `assets/js/selection.js` adds their `taskIds`.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::catalog::Call;
use crate::tasks::{Priority, TaskView};
use crate::web::ui::{action, icon, options, route};

const OPERATION: &str = "bulk_update";

pub(super) fn pick(call: &Call, task: &TaskView) -> Markup {
    html! {
        @if route(call, OPERATION).is_some() {
            input type="checkbox" data-pick value=(task.reference) tabindex="-1"
                aria-label={ "Select " (task.reference) };
        }
    }
}

pub(super) fn bar(call: &Call, project: &str) -> Markup {
    let bulk = |mut arguments: Value| {
        arguments["projectId"] = json!(project);
        action(call, OPERATION, arguments).in_a_row().done("Changed {changed} of {matched}. {reasons}")
    };
    let hold = |hold| bulk(json!({ "action": "edit", "set": { "hold": hold } }));
    html! {
        .bulk.row role="group" aria-label="Selected tasks" hidden {
            output {}
            button.ghost type="button" data-pick-all { "Select all" }
            (bulk(json!({ "action": "edit" })).instant().form(html! {
                select name="set.priority" aria-label="Set the priority" {
                    option value="" { "Priority" }
                    (options(Priority::ALL, None))
                }
            }))
            (hold(true).button("", "Hold"))
            (hold(false).button("", "Release hold"))
            (bulk(json!({ "action": "retry" })).button("", "Retry"))
            (bulk(json!({ "action": "cancel" })).confirm("Cancel the selected tasks?").button("", "Cancel tasks"))
            (bulk(json!({ "action": "delete" })).confirm("Delete the selected tasks?").button("danger", "Delete"))
            button.ghost type="button" data-pick-none aria-label="Clear the selection" { (icon("close")) }
        }
    }
}
