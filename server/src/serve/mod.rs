//! `taskyard serve`: start, say how to connect, serve until told to stop.

mod admin_key;
mod connections;
mod intake;
mod logging;
mod options;
mod websocket;
mod welcome;

use std::time::Duration;

use anyhow::{Context, Result};
use taskyard_core::{App, Settings, access};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::admin_key::AdminKey;
pub use self::connections::serve;
pub use self::options::Options;
use crate::backup::Backups;
use crate::data_dir::DataDir;
use crate::ports;

pub async fn run(options: Options) -> Result<()> {
    let format = options.log_format;
    start_and_serve(options).await.map_err(|error| logging::last_words(error, format))
}

async fn start_and_serve(options: Options) -> Result<()> {
    let address = options.address();
    let data_dir = DataDir::locate(options.data_dir)?;
    let mut values = options.settings.0;
    let _lock = data_dir.lock()?;
    let key = AdminKey::provide(&mut values, &data_dir)?;
    let settings = Settings::read(&|name| values.get(name).cloned())?;
    access::check_listener(&settings, address.ip())?;
    logging::start(settings.log_level, options.log_format);

    let shutdown = shutdown_on_signal()?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("Cannot listen on {address}"))?;
    let app = App::new(ports::open(&settings, &data_dir, &shutdown)?, settings);
    let backups = Backups::start(options.backups, &data_dir, &app).await?;
    app.prepare().await?;
    let _note = data_dir.note_server_url(&welcome::local_url(listener.local_addr()?)?)?;
    welcome::print(&app, listener.local_addr()?, &data_dir, key).await?;

    let chores = async { tokio::join!(maintain(&app), app.run_webhooks(), backups.keep_taking()) };
    tokio::join!(serve(listener, &app, &shutdown), shutdown.run_until_cancelled(chores));
    tracing::info!("stopped");
    Ok(())
}

/// Runs the chores at the start of every minute, as a cron trigger does on the Worker.
async fn maintain(app: &App) {
    const MINUTE: i64 = 60_000;
    loop {
        let rest_of_minute = MINUTE - app.now().millis().rem_euclid(MINUTE);
        tokio::time::sleep(Duration::from_millis(rest_of_minute.unsigned_abs())).await;
        if let Err(error) = app.maintain().await {
            tracing::warn!(%error, "the chores failed, and will run again in a minute");
        }
    }
}

pub(crate) fn shutdown_on_signal() -> Result<CancellationToken> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_shutdown()?);

    let shutdown = CancellationToken::new();
    let trigger = shutdown.clone();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        tracing::info!("stopping: finishing the calls in progress");
        trigger.cancel();
    });
    Ok(shutdown)
}
