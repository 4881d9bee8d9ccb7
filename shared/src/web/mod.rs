//! All that people and programs reach outside MCP: pages, REST and live streams.

use axum::Router;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    Router::new()
}
