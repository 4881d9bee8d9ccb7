//! A task's fields, beside its story.

use maud::{Markup, html};

use crate::tasks::{Blocker, TaskView};
use crate::web::ui::{avatar, label, named_status, priority, task_path, time, who};

pub(super) fn facts(task: &TaskView) -> Markup {
    let text = |text: &Option<String>| text.as_ref().map(|text| html! { (text) });
    let chips = |items: &Option<Vec<String>>| {
        items
            .as_ref()
            .map(|items| html! { .row { @for item in items { span.chip { span.clip { (item) } } } } })
    };
    let tried = task.attempts.filter(|attempts| *attempts > 0).zip(task.max_retries);
    let facts = [
        ("Status", Some(named_status(task.status))),
        ("Column", Some(html! { (label(&task.state)) })),
        (
            "Priority",
            task.priority.map(|level| html! { span.with-icon { (priority(level)) (label(level.as_str())) } }),
        ),
        ("Assignee", task.assignee.as_ref().map(|name| html! { span.with-icon { (avatar(name)) (name) } })),
        ("Worker", task.worker.as_deref().map(|worker| who(Some(worker), task.agent_name.as_deref()))),
        ("Lease ends", task.lease_expires_at.map(time)),
        ("Attempts", tried.map(|(attempts, retries)| html! { (attempts) " of " (retries + 1) })),
        ("Review", task.review.map(|review| html! { (label(review.as_str())) })),
        ("Parent", task.parent_ref.as_ref().map(|parent| html! { a href=(task_path(parent)) { (parent) } })),
        ("Waits for", task.blocked_by.as_deref().map(blockers)),
        ("Tags", chips(&task.tags)),
        ("Locks", chips(&task.locks)),
        ("Type", text(&task.type_name)),
        ("Batch", text(&task.batch_id)),
        ("Not before", task.not_before.map(time)),
        ("Due", task.due_at.map(time)),
        (
            "Created",
            task.created_at
                .map(|at| html! { (time(at)) @if let Some(author) = &task.created_by { " by " (author) } }),
        ),
        ("Completed", task.completed_at.map(time)),
    ];
    html! {
        aside aria-label="Details" {
            dl.facts {
                @for (name, value) in facts { @if let Some(value) = value { dt { (name) } dd { (value) } } }
            }
        }
    }
}

fn blockers(blockers: &[Blocker]) -> Markup {
    html! {
        .row {
            @for blocker in blockers {
                a.chip href=[blocker.status.map(|_| task_path(&blocker.reference))] { (blocker.reference) }
            }
        }
    }
}
