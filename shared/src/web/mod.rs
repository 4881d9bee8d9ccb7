//! All that people and programs reach outside MCP: pages, REST and live streams.

mod assets;
mod caller;
mod document;
mod rest;
mod socket;

use axum::Router;
use axum::routing::get;
pub(crate) use document::Document;
pub use socket::WebSocketMessages;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/assets/{version}/{name}", get(assets::serve)).merge(rest::routes())
}
