//! Tasks as rows, newest first: a project's, or a search across all.

use axum::extract::{Path, Query};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::filters::Filters;
use super::{Frame, Paging, Shown, Visit, bulk};
use crate::Result;
use crate::catalog::Call;
use crate::tasks::{ListTasks, TaskView};
use crate::web::ui::{avatar, chips, count, empty, priority, status, task_link, time};

const ROWS: usize = 100;

pub(super) async fn in_project(
    visit: Visit,
    Path(project): Path<String>,
    Query(filters): Query<Filters>,
    Query(paging): Query<Paging>,
) -> Shown {
    let project = visit.call.project(Some(&project)).await?.name;
    let content = listing(&visit, Some(&project), &filters, paging).await?;
    Ok(visit.in_project(&project, "List", content))
}

pub(super) async fn everywhere(
    visit: Visit,
    Query(filters): Query<Filters>,
    Query(paging): Query<Paging>,
) -> Shown {
    let content = listing(&visit, None, &filters, paging).await?;
    Ok(visit.frame(Frame {
        title: "Search",
        place: "/search",
        project: None,
        heading: html! { h1 { "Search" } },
        content,
    }))
}

async fn listing(visit: &Visit, project: Option<&str>, filters: &Filters, paging: Paging) -> Result<Markup> {
    let mut arguments = paging.arguments(filters.arguments(project, &["times"], ROWS));
    arguments["order"] = json!("desc");
    let mut list = visit.call.perform::<ListTasks>(arguments.clone()).await?;
    if let Some(named) = by_ref(&visit.call, arguments).await?
        && list.tasks.iter().all(|task| task.id != named.id)
    {
        list.tasks.insert(0, named);
        list.total += 1;
    }
    Ok(html! {
        (filters.bar(visit.uri.path(), project.is_none()))
        .scroll tabindex="0" {
            @if !list.tasks.is_empty() {
                ul.rows.listing { @for task in &list.tasks { (row(&visit.call, task, project.is_some())) } }
                p.count.tally { (list.tasks.len()) " of " (count(list.total, list.total_capped)) }
                (visit.pager(list.next_cursor))
            } @else if filters.any() {
                (empty("search", "No task matches", html! { "Try fewer words, or clear the filters." }))
            } @else {
                (empty("board", "No tasks yet", html! {
                    "Add one, or "
                    a href="/connect" { "connect an agent" }
                    " to plan the work."
                }))
            }
        }
        @if let Some(project) = project { (bulk::bar(&visit.call, project)) }
    })
}

/// People search for the refs that agents quote, which are no part of a task's text.
async fn by_ref(call: &Call, mut arguments: Value) -> Result<Option<TaskView>> {
    let query = arguments["query"].take();
    if !arguments["cursor"].is_null() || !query.as_str().is_some_and(|text| text.contains('/')) {
        return Ok(None);
    }
    arguments["taskIds"] = json!([query]);
    Ok(call.perform::<ListTasks>(arguments).await?.tasks.pop())
}

fn row(call: &Call, task: &TaskView, pickable: bool) -> Markup {
    html! {
        li id=(task.id) data-task=(task.reference) {
            @if pickable { (bulk::pick(call, task)) }
            @if let Some(level) = task.priority { span.with-icon.wide-only { (priority(level)) } }
            (status(task.status))
            (task_link(&task.reference, task.title.as_deref()))
            span.with-icon.wide-only { (chips(task, call.now())) }
            @if let Some(assignee) = &task.assignee { (avatar(assignee)) }
            @if let Some(updated) = task.updated_at { span.count.age.wide-only { (time(updated)) } }
        }
    }
}
