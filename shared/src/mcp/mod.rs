//! MCP over Streamable HTTP: one stateless endpoint for revisions 2025-03-26 to 2026-07-28.

mod endpoint;
mod guidance;
mod listen;
mod message;
mod methods;
mod prompts;
mod resources;
mod revision;
mod shrimp;
pub(crate) mod sse;
mod taskflow;
mod tools;

use axum::Router;
use axum::routing::any;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    let endpoint = any(endpoint::serve);
    Router::new()
        .route("/mcp", endpoint.clone())
        .route("/mcp/", endpoint.clone())
        .route("/mcp/{toolset}", endpoint)
}
