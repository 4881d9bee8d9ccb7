//! Taskyard's whole application, as one axum Router that builds for native and wasm32.
//!
//! A host implements [`ports`], makes an [`App`] and serves [`App::router`]. The domain's folders hold their
//! types, operations and SQL. The interfaces beside them reach operations through the [`catalog`].

pub mod access;
pub mod activity;
pub mod catalog;
pub mod db;
pub mod limits;
pub mod links;
pub mod net;
pub mod planning;
pub mod ports;
pub mod projects;
pub mod queue;
pub mod settings;
pub mod system;
pub mod task_types;
pub mod tasks;
pub mod transfer;
pub mod workflow;

mod app;
mod error;
mod macros;
mod mcp;
mod monitoring;
mod oauth;
mod router;
mod site;
mod text;
mod time;
mod web;
mod webhooks;

pub use app::App;
pub use error::{Code, Error, ErrorBody, Result};
pub use settings::Settings;
pub use site::{PeerAddress, Site};
pub use time::Timestamp;
pub use web::WebSocketMessages;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(8374), failure_persistence: None, ..Config::default() }
}
