//! A task's subtasks, links, attachments and attempts.

use maud::{Markup, html};
use serde_json::json;

use crate::catalog::Call;
use crate::links::{Attachment, Dependency, LinkKind};
use crate::tasks::{Attempt, Status, TaskDetail, TaskView};
use crate::web::ui::{
    action, chips, duration, icon, is_web_address, label, section, status, task_link, time, who,
};

pub(super) fn sections(call: &Call, detail: &TaskDetail) -> Markup {
    let (related, own) = (&detail.related, detail.task.reference.as_str());
    let links = |wanted: fn(LinkKind, bool) -> bool| {
        let links =
            related.dependencies.iter().flatten().filter(move |link| wanted(link.kind, link.task == own));
        links.map(|each| link(call, each, each.task == own))
    };
    html! {
        (list("Subtasks", related.subtasks.iter().flatten().map(|each| subtask(call, each))))
        (list("Depends on", links(|kind, outgoing| kind == LinkKind::DependsOn && outgoing)))
        (list("Blocks", links(|kind, outgoing| kind == LinkKind::DependsOn && !outgoing)))
        (list("Related", links(|kind, _| kind != LinkKind::DependsOn)))
        (list("Attachments", related.attachments.iter().flatten().map(|each| attachment(call, each))))
        (list("Attempts", related.attempts.iter().flatten().rev().map(attempt)))
    }
}

fn list(title: &str, rows: impl Iterator<Item = Markup>) -> Markup {
    let rows: Vec<_> = rows.collect();
    let count = html! { span.count { (rows.len()) } };
    html! {
        @if !rows.is_empty() {
            (section(title, count, html! { ul.panel.rows { @for row in &rows { li { (row) } } } }))
        }
    }
}

fn subtask(call: &Call, task: &TaskView) -> Markup {
    html! {
        (status(task.status))
        (task_link(&task.reference, task.title.as_deref()))
        span.with-icon.wide-only { (chips(task, call.now())) }
    }
}

fn link(call: &Call, link: &Dependency, outgoing: bool) -> Markup {
    let (reference, title, state) = match outgoing {
        true => (&link.depends_on, &link.title, link.status),
        false => (&link.task, &link.task_title, link.task_status),
    };
    html! {
        @if let Some(state) = state {
            (status(state)) (task_link(reference, title.as_deref()))
            (remove(call, "remove_dependency", json!({ "dependencyId": link.id }), reference))
        } @else {
            span.main.quiet { "A task in a project that you cannot see" }
        }
    }
}

fn attachment(call: &Call, attachment: &Attachment) -> Markup {
    let name = attachment.label.as_ref().unwrap_or(&attachment.reference);
    html! {
        span.with-icon.quiet { (icon("link")) }
        @if is_web_address(&attachment.reference) {
            a.main href=(attachment.reference) {
                (name)
                @if attachment.label.is_some() { small { (attachment.reference) } }
            }
        } @else {
            span.main { (name) @if attachment.label.is_some() { small { (attachment.reference) } } }
        }
        span.chip { (attachment.kind) }
        (remove(call, "remove_attachment", json!({ "attachmentId": attachment.id }), name))
    }
}

fn remove(call: &Call, operation: &str, arguments: serde_json::Value, name: &str) -> Markup {
    let form = action(call, operation, arguments).in_a_row().confirm(format!("Remove {name}?"));
    form.form(html! { button.ghost aria-label={ "Remove " (name) } { (icon("close")) } })
}

fn attempt(attempt: &Attempt) -> Markup {
    let tone = match attempt.outcome.as_deref() {
        None => Status::Running,
        Some("completed") => Status::Completed,
        Some("failed" | "expired") => Status::Failed,
        Some(_) => Status::Cancelled,
    };
    html! {
        span.main {
            (who(Some(&attempt.actor), attempt.agent_name.as_deref()))
            small {
                @if attempt.purpose == "review" { "Review · " }
                (time(attempt.started_at))
                @if let Some(end) = attempt.ended_at {
                    " · " (duration(end.since(attempt.started_at).as_secs_f64()))
                }
                @if let Some(note) = &attempt.note { " · " (note) }
            }
        }
        span class={ "chip is-" (tone) } { (label(attempt.outcome.as_deref().unwrap_or("running"))) }
    }
}
