//! The core's ports, on the Workers runtime.

mod http;
mod runtime;
mod wakeups;

use std::sync::Arc;

use taskyard_core::db::RemoteDatabase;
use taskyard_core::ports::Ports;
use taskyard_core::settings::DatabaseSettings;

/// Stands for the runtime in every port. What belongs to one request is in its `Invocation`.
struct Runtime;

pub fn open(database: DatabaseSettings) -> Ports {
    let runtime = Arc::new(Runtime);
    Ports {
        database: Arc::new(RemoteDatabase::new(database, runtime.clone())),
        clock: runtime.clone(),
        random: runtime.clone(),
        http: runtime.clone(),
        wakeups: runtime,
    }
}
