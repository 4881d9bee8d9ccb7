//! The log, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::exit::Logged;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub(super) fn start(level: Level, format: Format) {
    // Libraries' debug output quotes headers and URLs, so the level raises Taskyard's own alone.
    let filter = Targets::new().with_default(level.min(Level::WARN)).with_target("taskyard", level);
    let log = tracing_subscriber::registry().with(filter);
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
    _ = match format {
        Format::Text => log.with(lines.with_ansi(stderr().is_terminal())).try_init(),
        Format::Json => log.with(lines.json().flatten_event(true).with_span_list(false)).try_init(),
    };
}

/// Whatever collects a JSON log gets the reason for a failed start as JSON too, even before the log has begun.
pub(super) fn last_words(error: anyhow::Error, format: Format) -> anyhow::Error {
    let Format::Json = format else { return error };
    start(Level::ERROR, format);
    tracing::error!("{error:#}");
    Logged.into()
}
