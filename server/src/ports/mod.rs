//! The core's ports, on tokio and the operating system.

mod http;
mod system;
mod wakeups;

use std::sync::Arc;

use anyhow::Result;
use taskyard_core::Settings;
use taskyard_core::db::RemoteDatabase;
use taskyard_core::ports::{Database, Ports};
use tokio_util::sync::CancellationToken;

pub use self::http::{HttpClient, client_builder};
pub use self::system::System;
use self::wakeups::LocalWakeups;
use crate::data_dir::DataDir;
use crate::embedded::EmbeddedDatabase;

/// Opens the database that the settings name, or else the one in the data directory.
pub fn open(settings: &Settings, data_dir: &DataDir, shutdown: &CancellationToken) -> Result<Ports> {
    let http = Arc::new(HttpClient::default());
    let database: Arc<dyn Database> = match &settings.database {
        Some(remote) => Arc::new(RemoteDatabase::new(remote.clone(), http.clone())),
        None => Arc::new(EmbeddedDatabase::open(&data_dir.database())?),
    };
    Ok(Ports {
        database,
        http,
        clock: Arc::new(System),
        random: Arc::new(System),
        wakeups: Arc::new(LocalWakeups::new(shutdown.clone())),
    })
}
