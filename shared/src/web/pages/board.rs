//! A project's board. `assets/js/drag.js` moves its cards.

use axum::extract::{Path, Query};
use maud::{Markup, html};
use serde_json::json;

use super::filters::Filters;
use super::{Shown, Visit, bulk};
use crate::catalog::Call;
use crate::tasks::{Column, GetBoard, TaskView};
use crate::web::ui::{avatar, chips, count, icon, label, priority, route, task_path};

const CARDS: usize = 50;

pub(super) async fn page(visit: Visit, Path(project): Path<String>, Query(filters): Query<Filters>) -> Shown {
    let call = &visit.call;
    let board = call.perform::<GetBoard>(filters.arguments(Some(&project), &[], CARDS)).await?;
    let list = format!("/projects/{}/list", board.project);
    let mover = route(call, "transition_task");
    let content = html! {
        (filters.bar(visit.uri.path(), false))
        .board tabindex="0" data-route=[&mover] {
            @for shown in &board.columns {
                (column(call, shown, mover.is_some(), &filters.link(&list, &shown.state)))
            }
        }
        (bulk::bar(call, &board.project))
    };
    Ok(visit.in_project(&board.project, "Board", content))
}

fn column(call: &Call, column: &Column, movable: bool, whole: &str) -> Markup {
    let (title, total) = (label(&column.state), count(column.total, column.total_capped));
    let targets: Vec<_> = column.moves.iter().filter(|_| movable).map(|step| &step.to).collect();
    html! {
        section.column aria-label=(title) data-state=(column.state) data-targets=(json!(targets)) {
            header {
                span class={ "with-icon is-" (column.kind) } { (icon(column.kind.as_str())) }
                h2.clip { (title) }
                span.count { (total) }
            }
            ul.cards {
                @for task in &column.tasks { (card(call, task, movable)) }
                @if column.total > column.tasks.len() as u64 {
                    li.more { a.button.ghost href=(whole) { "See all " (total) } }
                }
            }
        }
    }
}

fn card(call: &Call, task: &TaskView, movable: bool) -> Markup {
    html! {
        li.card id=(task.id) data-task=(task.reference) draggable=(movable) {
            .top {
                @if let Some(level) = task.priority { (priority(level)) }
                span.ref.clip { (task.reference) }
                span.with-icon.push {
                    (bulk::pick(call, task))
                    @if let Some(assignee) = &task.assignee { (avatar(assignee)) }
                }
            }
            a id={ "open-" (task.id) } href=(task_path(&task.reference)) draggable="false" {
                (task.title.as_deref().unwrap_or_default())
            }
            .row { (chips(task, call.now())) }
        }
    }
}
