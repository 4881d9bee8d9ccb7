//! The dialogs that make and edit a task.

use maud::{Markup, html};
use serde_json::json;

use crate::catalog::Call;
use crate::tasks::{Priority, Review, TaskView};
use crate::text;
use crate::web::ui::{Dialog, action, icon, options};

pub(super) fn quick_add(call: &Call, project: &str) -> Markup {
    let opener = html! {
        button.primary type="button" command="show-modal" commandfor="new-task" data-key="c" {
            (icon("plus")) "New task"
        }
    };
    let dialog = Dialog { opener, ..Dialog::new("new-task", "New task", "Create task") };
    action(call, "create_task", json!({ "projectId": project }))
        .done("Task created")
        .dialog(dialog, new_task_fields())
}

pub(super) fn add_subtask(call: &Call, parent: &TaskView) -> Markup {
    let dialog = Dialog::new("new-subtask", "New subtask", "Create subtask")
        .opened_by("ghost", html! { (icon("plus")) "Subtask" });
    action(call, "create_task", json!({ "parentId": parent.id })).dialog(dialog, new_task_fields())
}

fn new_task_fields() -> Markup {
    html! {
        (text_fields(None))
        .fields {
            label {
                "Priority"
                select name="priority" { option value="" { "Default" } (options(Priority::ALL, None)) }
            }
            label {
                "Review"
                select name="review" { option value="" { "Default" } (options(Review::ALL, None)) }
            }
            label { "Tags" input name="tags" data-as="commas" placeholder="api, auth"; }
        }
        label {
            input type="checkbox" name="hold";
            span { "Hold " span.quiet { "so that no agent takes it yet" } }
        }
    }
}

pub(super) fn edit(call: &Call, task: &TaskView) -> Markup {
    let listed = |items: &Option<Vec<String>>| items.as_ref().map(text::list);
    let fields = html! {
        (text_fields(Some(task)))
        .fields {
            label {
                "Priority"
                select name="priority" { (options(Priority::ALL.iter().copied(), task.priority)) }
            }
            label { "Assignee" input name="assignee" value=[&task.assignee] placeholder="A name, or @me"; }
            label {
                "Due (UTC)"
                input name="dueAt" type="date" value=[task.due_at.map(|due| due.to_datetime().date_naive())];
            }
        }
        .fields {
            label {
                "Review"
                select name="review" { (options(Review::ALL, Some(&task.review.unwrap_or(Review::None)))) }
            }
            label {
                "Tags"
                input name="tags" data-as="commas" value=[listed(&task.tags)] placeholder="api, auth";
            }
            label {
                "Locks"
                input name="locks" data-as="commas" value=[listed(&task.locks)] placeholder="src/auth";
            }
        }
    };
    let dialog = Dialog::new("edit-task", "Edit task", "Save").opened_by("", html! { "Edit" });
    action(call, "update_task", json!({ "taskId": task.id })).edits().dialog(dialog, fields)
}

fn text_fields(task: Option<&TaskView>) -> Markup {
    // With a type, `instructions` holds the rendered template too, which must not be saved as the task's own text.
    let own_text = task.and_then(|task| {
        task.own_instructions.as_ref().or(task.instructions.as_ref().filter(|_| task.type_id.is_none()))
    });
    let criteria = task.and_then(|task| Some(task.criteria.as_ref()?.join("\n")));
    html! {
        label {
            "Title"
            input name="title" required autofocus value=[task.and_then(|task| task.title.as_ref())];
        }
        label {
            "Instructions"
            textarea name="instructions" placeholder="What to do, in Markdown" {
                (own_text.map_or("", String::as_str))
            }
        }
        label {
            "Criteria"
            textarea.short name="criteria" data-as="lines"
                placeholder="What must hold when it is done, one to a line" {
                (criteria.unwrap_or_default())
            }
        }
    }
}
