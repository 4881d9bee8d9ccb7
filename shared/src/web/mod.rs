//! All that people and programs reach outside MCP: pages, REST and live streams.

mod assets;
mod caller;
mod document;
mod feed;
mod pages;
mod rest;
mod streams;
mod ui;

use axum::Router;
use axum::routing::get;
pub(crate) use document::Document;
pub use streams::WebSocketMessages;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    let assets = Router::new().route("/assets/{version}/{name}", get(assets::serve));
    assets.merge(rest::routes()).merge(streams::routes()).merge(pages::routes())
}
