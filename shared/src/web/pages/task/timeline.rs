//! A task's comments, answered questions and audit, as one story.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::activity::{Event, EventKind};
use crate::catalog::Call;
use crate::links::Comment;
use crate::planning::Question;
use crate::tasks::TaskDetail;
use crate::text;
use crate::web::ui::{self, action, label, markdown, time, who};

pub(super) fn section(call: &Call, detail: &TaskDetail) -> Markup {
    let related = &detail.related;
    // Each list is newest first, and sorting keeps the order of entries from the same moment.
    let told_below =
        |event: &&Event| matches!(event.kind, EventKind::CommentAdded | EventKind::QuestionAnswered);
    let events = related
        .audit
        .iter()
        .flatten()
        .rev()
        .filter(|event| !told_below(event))
        .map(|each| (each.at, event(each)));
    let comments = related.comments.iter().flatten().rev().map(|each| (each.created_at, comment(each)));
    let answers =
        related.questions.iter().flatten().filter_map(|each| Some((each.answered_at?, answered(each))));
    let mut entries: Vec<_> = events.chain(comments).chain(answers).collect();
    entries.sort_by_key(|(at, _)| *at);
    let content = html! {
        ol.timeline { @for (_, entry) in entries { (entry) } }
        (action(call, "add_comment", json!({ "taskId": detail.task.id })).form(html! {
            .reply {
                textarea name="body" required aria-label="Add a comment" placeholder="Add a comment" {}
                button { "Comment" }
            }
        }))
    };
    ui::section("Activity", html! {}, content)
}

fn comment(comment: &Comment) -> Markup {
    html! {
        li.panel.stack {
            header {
                (who(comment.author.as_deref(), comment.agent_name.as_deref()))
                span.quiet {
                    @if comment.feedback.is_some() { " asked for changes" }
                    " · " (time(comment.created_at))
                }
            }
            (markdown(comment.body.as_deref().unwrap_or_default()))
        }
    }
}

fn answered(question: &Question) -> Markup {
    html! {
        li.panel.stack {
            header {
                (who(question.answered_by.as_deref(), None))
                span.quiet { " answered" @if let Some(at) = question.answered_at { " · " (time(at)) } }
            }
            .quiet { (markdown(&question.question)) }
            (markdown(question.answer.as_deref().unwrap_or_default()))
        }
    }
}

fn event(event: &Event) -> Markup {
    let data = event.data.as_ref().map_or(&Value::Null, |data| &data.0);
    let brief = |value: &Value| {
        text::excerpt(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), 80).into_owned()
    };
    html! {
        li.event {
            (who(event.actor.as_deref(), event.agent_name.as_deref())) " " (deed(event))
            @for (field, change) in data["changes"].as_object().into_iter().flatten() {
                " · " (field) ": "
                @if !change["old"].is_null() { del { (brief(&change["old"])) } " " }
                @if !change["new"].is_null() { (brief(&change["new"])) }
            }
            " · " (time(event.at))
        }
    }
}

fn deed(event: &Event) -> String {
    use EventKind::*;
    let said = match event.kind {
        TaskTransitioned => {
            return format!("moved it to {}", label(event.state.as_deref().unwrap_or_default()));
        }
        TaskSubmitted => "handed it in for review",
        TaskVerified => "checked the criteria",
        TaskRejected => "sent it back",
        TaskFailed => "marked it failed",
        TaskMoved => "moved it to another project",
        AttemptFailed => "failed an attempt",
        LeaseExpired => "let the lease run out",
        LeaseExtended => "extended the lease",
        ReviewClaimed => "began a review",
        QuestionAsked => "asked a question",
        AttachmentAdded => "added an attachment",
        AttachmentRemoved => "removed an attachment",
        // The other kinds read as `task_claimed` or `dependency_added` do.
        kind => {
            let (noun, verb) = kind.as_str().split_once('_').unwrap_or_default();
            return if noun == "task" { format!("{verb} it") } else { format!("{verb} a {noun}") };
        }
    };
    said.to_owned()
}
