//! The web app. Pages read through operations, and their forms call REST: they hold no rule and no SQL.

mod agents;
mod board;
mod bulk;
mod connect;
mod filters;
mod frame;
mod graph;
mod inbox;
mod insights;
mod list;
mod project_settings;
mod projects;
mod pulse;
mod requests;
mod settings;
mod sidebar;
mod task;
mod task_form;
mod visit;

use axum::Router;
use axum::routing::get;

use self::frame::Frame;
use self::visit::{ErrorPage, Paging, Shown, Visit};
use crate::App;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/", get(connect::home))
        .route("/connect", get(connect::page))
        .route("/inbox", get(inbox::page))
        .route("/agents", get(agents::page))
        .route("/search", get(list::everywhere))
        .route("/projects", get(projects::page))
        .route("/projects/{project}", get(board::page))
        .route("/projects/{project}/list", get(list::in_project))
        .route("/projects/{project}/graph", get(graph::page))
        .route("/projects/{project}/insights", get(insights::page))
        .route("/projects/{project}/settings", get(project_settings::page))
        .route("/tasks/{project}/{num}", get(task::page))
        .merge(settings::routes())
}
