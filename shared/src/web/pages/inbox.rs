//! All that needs a person, across projects, oldest first.

use futures::try_join;
use maud::{Markup, html};
use serde_json::json;

use super::{Shown, Visit, requests};
use crate::Timestamp;
use crate::planning::ListQuestions;
use crate::tasks::{ListTasks, TaskList, TaskView};
use crate::web::ui::{count, empty, section, task_link, time, who};

const SHOWN: usize = 20;
/// A task's own page has its whole result.
const RESULT_CHARS: usize = 2000;

pub(super) async fn page(visit: Visit) -> Shown {
    let call = &visit.call;
    let tasks = |status: &str, fields: &[&str]| {
        call.perform::<ListTasks>(json!({ "status": status, "fields": fields, "limit": SHOWN }))
    };
    let (asked, reviews, failed, parked) = try_join!(
        call.perform::<ListQuestions>(json!({ "limit": SHOWN })),
        tasks("review", &["result", "criteria", "lease", "times"]),
        tasks("failed", &["error", "lease", "times"]),
        tasks("parked", &["lease", "times"]),
    )?;
    let content = html! {
        @if !asked.questions.is_empty() {
            (section("Questions", html! {}, html! {
                @for question in &asked.questions {
                    article.panel.stack.request id={ "question-" (question.id) } {
                        @let asker = author(question.asked_by.as_deref(), question.agent_name.as_deref());
                        (heading(&question.task, Some(&question.title), asker, Some(question.asked_at)))
                        (requests::answer(call, question))
                    }
                }
                (rest(asked.next_cursor.is_some()))
            }))
        }
        (group("To review", &reviews, |task| requests::review(call, task, RESULT_CHARS)))
        (group("Failed", &failed, |task| requests::unstick(call, task)))
        (group("Parked", &parked, |task| requests::unstick(call, task)))
        @if asked.questions.is_empty() && reviews.total + failed.total + parked.total == 0 {
            (empty("inbox", "Nothing needs you", html! {
                "Agents' questions, work to review, and failed or parked tasks arrive here."
            }))
        }
    };
    Ok(visit.plain("Inbox", content))
}

fn group(title: &str, list: &TaskList, body: impl Fn(&TaskView) -> Markup) -> Markup {
    let cards = html! {
        @for task in &list.tasks {
            article.panel.stack.request id=(task.id) {
                @let worker = author(task.worker.as_deref(), task.agent_name.as_deref());
                (heading(&task.reference, task.title.as_deref(), worker, task.updated_at))
                (body(task))
            }
        }
        (rest(list.next_cursor.is_some()))
    };
    html! {
        @if list.total > 0 {
            (section(title, html! { span.count { (count(list.total, list.total_capped)) } }, cards))
        }
    }
}

fn heading(reference: &str, title: Option<&str>, author: Markup, at: Option<Timestamp>) -> Markup {
    html! {
        header {
            (task_link(reference, title))
            (author)
            @if let Some(at) = at { span.count { (time(at)) } }
        }
    }
}

/// An agent chooses its own name, so only the actor says whom to believe.
fn author(actor: Option<&str>, agent: Option<&str>) -> Markup {
    html! { @if actor.is_some() { span.author.clip { (who(actor, agent)) } } }
}

fn rest(more: bool) -> Markup {
    html! { @if more { p.quiet { "The rest will show as you settle these." } } }
}
