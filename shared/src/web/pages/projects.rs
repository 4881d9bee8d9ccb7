//! Every project, the closed ones too.

use axum::extract::Query;
use maud::html;
use serde_json::json;

use super::{Paging, Shown, Visit, sidebar};
use crate::projects::{ListProjects, ProjectStatus};
use crate::web::ui::section;

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let list = visit.call.perform::<ListProjects>(paging.arguments(json!({ "status": "all" }))).await?;
    let rows = html! {
        @if !list.projects.is_empty() {
            ul.panel.rows.roomy {
                @for project in &list.projects {
                    li {
                        a.main href={ "/projects/" (project.name) } {
                            (project.title.as_ref().unwrap_or(&project.name))
                            small { (project.description.as_deref().unwrap_or_default()) }
                        }
                        @if project.status == ProjectStatus::Closed { span.chip { "Closed" } }
                        span.ref { (project.name) }
                    }
                }
            }
        }
        (visit.pager(list.next_cursor))
    };
    let add = sidebar::new_project_button(&visit, "push", html! { "New project" });
    Ok(visit.plain("Projects", section("All projects", add, rows)))
}
