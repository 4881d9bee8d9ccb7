//! One task's page.

mod facts;
mod related;
mod timeline;

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;

use super::{Frame, Shown, Visit, requests, task_form};
use crate::catalog::Call;
use crate::db::Json;
use crate::limits;
use crate::tasks::{GetTask, Hold, Status, TaskDetail, TaskView};
use crate::web::ui::{self, Dialog, action, icon, label, markdown, section};

pub(super) async fn page(visit: Visit, Path((project, num)): Path<(String, String)>) -> Shown {
    let call = &visit.call;
    let asked = json!({ "taskId": format!("{project}/{num}"), "include": ["all"], "full": true });
    let detail = call.perform::<GetTask>(asked).await?;
    let task = &detail.task;
    // The task may have moved since the link was made.
    let project = task.reference.split('/').next().unwrap_or_default();
    let (place, title) = (format!("/projects/{project}"), task.title.as_deref().unwrap_or_default());
    let heading = html! {
        .crumbs {
            a.clip href=(place) { (visit.title_of(project)) }
            span aria-hidden="true" { "›" }
            (task.reference)
        }
    };
    let content = html! {
        .scroll tabindex="0" { .page.task {
            header.stack { h1 { (title) } (controls(call, &detail)) }
            (facts::facts(task))
            .story {
                (request(call, &detail))
                (texts(task))
                (related::sections(call, &detail))
                (timeline::section(call, &detail))
            }
        } }
    };
    Ok(visit.frame(Frame {
        title: &format!("{} {title}", task.reference),
        place: &place,
        project: Some(project),
        heading,
        content,
    }))
}

fn controls(call: &Call, detail: &TaskDetail) -> Markup {
    let task = &detail.task;
    let this = json!({ "taskId": task.id });
    if task.status == Status::Deleted {
        return html! {
            .row {
                p.notice.warning { "This task is deleted." }
                (action(call, "restore_task", this).button("", "Restore"))
            }
        };
    }
    let held = task.hold.is_some();
    let hold = action(call, "update_task", json!({ "taskId": task.id, "hold": !held }));
    let link = Dialog::new("new-dependency", "Add a dependency", "Add")
        .opened_by("ghost", html! { (icon("plus")) "Dependency" });
    let target = html! {
        label {
            "This task waits for"
            input name="dependsOn" required autofocus placeholder="A ref, such as platform/3";
        }
    };
    html! {
        .row {
            (task_form::edit(call, task))
            @for step in detail.related.transitions.iter().flatten().filter(|step| !is_verdict(task, &step.name)) {
                @let arguments = json!({ "taskId": task.id, "transition": step.name, "state": step.to });
                (action(call, "transition_task", arguments).in_a_row().form(html! {
                    button title={ "Move to " (label(&step.to)) } { (label(&step.name)) }
                }))
            }
            @if held || matches!(task.status, Status::Queued | Status::Blocked) {
                (hold.button("", if held { "Release hold" } else { "Hold" }))
            }
            (task_form::add_subtask(call, task))
            (action(call, "add_dependency", this.clone()).dialog(link, target))
            (action(call, "delete_task", this).confirm("Delete this task?").button("ghost", "Delete"))
        }
    }
}

/// The review form makes these moves, and takes feedback with them.
fn is_verdict(task: &TaskView, transition: &str) -> bool {
    task.status == Status::Review && matches!(transition, "approve" | "reject")
}

/// What the task waits for a person to do.
fn request(call: &Call, detail: &TaskDetail) -> Markup {
    let task = &detail.task;
    let open_question = detail.related.questions.iter().flatten().find(|question| question.answer.is_none());
    let is_parked = matches!(task.hold_reason, Some(Hold::Releases | Hold::Rejections));
    let (title, form) = match (open_question.filter(|_| task.asking.is_some()), task.status) {
        (Some(question), _) => ("An agent asks", requests::answer(call, question)),
        (_, Status::Review) => ("Ready for review", requests::review(call, task, limits::TEXT_BYTES)),
        (_, Status::Failed) => ("Failed", requests::unstick(call, task)),
        (_, Status::Waiting) if is_parked => ("Parked", requests::unstick(call, task)),
        _ => return html! {},
    };
    html! {
        section.panel.stack.request #request { h2.with-icon { (ui::status(task.status)) (title) } (form) }
    }
}

fn texts(task: &TaskView) -> Markup {
    let data = |title, value: Option<&Json>| {
        html! {
            @if let Some(value) = value { (section(title, html! {}, ui::value(&value.0))) }
        }
    };
    let variables = task.variables.as_ref().map(|variables| Json(json!(variables)));
    html! {
        @if let Some(instructions) = &task.instructions { (markdown(instructions)) }
        // Under review, these two stand beside the verdict.
        @if task.status != Status::Review {
            @if let Some(criteria) = &task.criteria {
                (section("Criteria", html! {}, requests::criteria(criteria)))
            }
            (data("Result", task.result.as_ref()))
        }
        (data("Outputs", task.outputs.as_ref()))
        (data("Checkpoint", task.checkpoint.as_ref()))
        (data("Variables", variables.as_ref()))
    }
}
