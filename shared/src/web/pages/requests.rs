//! What a task asks of a person, with the form that settles it. The inbox and the task's page share these.

use maud::{Markup, html};
use serde_json::json;

use crate::catalog::Call;
use crate::planning::Question;
use crate::tasks::{Hold, Status, TaskView};
use crate::web::ui::{self, action, icon, markdown};

pub(super) fn answer(call: &Call, question: &Question) -> Markup {
    let answer = || action(call, "answer_question", json!({ "questionId": question.id })).done("Answered");
    html! {
        (markdown(&question.question))
        @if let Some(options) = &question.options {
            (answer().in_a_row().form(html! {
                @for option in options {
                    button.option data-arguments=(json!({ "answer": option })) { (option) }
                }
            }))
        }
        (answer().form(html! {
            .reply {
                textarea name="answer" required aria-label="Your answer" placeholder="Your answer" {}
                button.primary { "Answer" }
            }
        }))
    }
}

pub(super) fn review(call: &Call, task: &TaskView, shown_chars: usize) -> Markup {
    let verdict = || action(call, "verify_task", json!({ "taskId": task.id }));
    html! {
        @if let Some(result) = &task.result { (ui::value(&result.clone().shortened(shown_chars).0)) }
        @if let Some(listed) = &task.criteria { .quiet { (criteria(listed)) } }
        .reply {
            (verdict().done("Sent back").form(html! {
                .reply {
                    textarea name="issues" data-as="lines" required aria-label="What must change"
                        placeholder="What must change" {}
                    button { "Send back" }
                }
            }))
            (verdict().done("Approved").button("primary", "Approve"))
        }
    }
}

/// For a task that failed, or that the queue has parked.
pub(super) fn unstick(call: &Call, task: &TaskView) -> Markup {
    let this = json!({ "taskId": task.id });
    let cancel = action(call, "update_task", json!({ "taskId": task.id, "status": "cancelled" }));
    html! {
        @if let Some(cause) = cause(task) { p.quiet { (cause) } }
        @if let Some(error) = &task.error { pre.is-failed { (error) } }
        .row.end {
            (cancel.done("Cancelled").button("", "Cancel task"))
            @if !awaits_subtasks(task) {
                (action(call, "retry_task", this).done("Queued again").button("primary", "Retry"))
            }
        }
    }
}

fn cause(task: &TaskView) -> Option<&'static str> {
    match task.hold_reason {
        Some(Hold::Releases) => Some("Agents handed it back ten times in a row."),
        Some(Hold::Rejections) => Some("Reviewers sent it back three times."),
        _ => awaits_subtasks(task)
            .then_some("A subtask failed, or all were cancelled. Retry one, or add another."),
    }
}

/// Whether it is parked for its subtasks' sake, which retrying the task itself would not change.
fn awaits_subtasks(task: &TaskView) -> bool {
    task.status == Status::Waiting && task.hold_reason.is_none()
}

pub(super) fn criteria(criteria: &[String]) -> Markup {
    html! { ul.criteria { @for criterion in criteria { li { (icon("queued")) (criterion) } } } }
}
