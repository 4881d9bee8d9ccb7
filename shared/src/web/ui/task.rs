//! A task at a glance.

use maud::{Markup, html};

use super::{icon, label, time};
use crate::Timestamp;
use crate::tasks::{Hold, Priority, Status, TaskView};

pub fn task_path(reference: &str) -> String {
    format!("/tasks/{reference}")
}

pub fn status(status: Status) -> Markup {
    symbol(status.as_str(), &label(status.as_str()))
}

pub fn named_status(status: Status) -> Markup {
    let name = status.as_str();
    html! { span.with-icon { span class={ "with-icon is-" (name) } { (icon(name)) } (label(name)) } }
}

pub fn priority(priority: Priority) -> Markup {
    symbol(priority.as_str(), &format!("Priority: {priority}"))
}

fn symbol(name: &str, meaning: &str) -> Markup {
    html! {
        svg class={ "icon is-" (name) } role="img" aria-label=(meaning) {
            title { (meaning) }
            use href={ "#i-" (name) } {}
        }
    }
}

/// The start of a row that is about a task.
pub fn task_link(reference: &str, title: Option<&str>) -> Markup {
    html! {
        span.ref { (reference) }
        a.main.clip href=(task_path(reference)) draggable="false" { (title.unwrap_or(reference)) }
    }
}

/// An actor, and the name under which it works.
pub fn who(actor: Option<&str>, agent: Option<&str>) -> Markup {
    html! {
        strong { (actor.unwrap_or("Taskyard")) }
        @if let Some(agent) = agent { " " span.quiet { "as " (agent) } }
    }
}

/// Why a task is not moving, who has it, when it is due, and its first tags.
pub fn chips(task: &TaskView, now: Timestamp) -> Markup {
    let is_open = !matches!(task.status, Status::Completed | Status::Cancelled);
    html! {
        @if let Some(reason) = standstill(task) {
            span class={ "chip is-" (task.status) } { (icon(task.status.as_str())) (reason) }
        }
        @if let Some(agent) = task.agent_name.as_ref().filter(|_| is_open) {
            span.chip.is-running[task.status == Status::Running] { (icon("agent")) span.clip { (agent) } }
        }
        @if let Some(due) = task.due_at.filter(|_| is_open) {
            span.chip.is-failed[due < now] { "Due" (time(due)) }
        }
        @for tag in task.tags.iter().flatten().take(3) { span.chip { span.clip { (tag) } } }
    }
}

fn standstill(task: &TaskView) -> Option<&'static str> {
    Some(match (task.status, task.hold_reason) {
        (Status::Blocked, _) => "Blocked",
        (Status::Failed, _) => "Failed",
        (Status::Waiting, _) if task.asking.is_some() => "Question",
        (Status::Waiting, Some(Hold::Releases)) => "Released too often",
        (Status::Waiting, Some(Hold::Rejections)) => "Rejected too often",
        (Status::Waiting, Some(Hold::Unplanned)) => "Needs a plan",
        (Status::Waiting, _) if task.hold.is_some() => "On hold",
        (Status::Waiting, _) => "Waiting",
        _ => return None,
    })
}
