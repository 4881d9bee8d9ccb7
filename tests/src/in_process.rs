//! A server inside the test, on the database that the host under test uses.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use taskyard::data_dir::DataDir;
use taskyard_core::ports::Ports;
use taskyard_core::settings::DATABASE_URL;
use taskyard_core::{App, Settings};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::endpoint::settings_with;
use crate::{Endpoint, Host, MovableClock, Sqld, WatchedDatabase, scratch_dir};

/// Nothing runs by itself here: a test calls `app.maintain()` when it wants the chores done.
pub struct InProcess {
    pub app: App,
    pub database: Arc<WatchedDatabase>,
    clock: Arc<MovableClock>,
    endpoint: Endpoint,
    _resources: (DropGuard, Option<Sqld>, TempDir),
}

impl InProcess {
    pub async fn start(settings: &[(&str, &str)]) -> Self {
        Self::start_with_ports(settings, |_| {}).await
    }

    /// Lets the test replace ports of its own choice, such as outgoing HTTP.
    pub async fn start_with_ports(settings: &[(&str, &str)], adjust: impl FnOnce(&mut Ports)) -> Self {
        let mut values = settings_with(settings);
        let remote = Host::under_test() == Host::Worker && !values.contains_key(DATABASE_URL.name);
        let sqld = remote.then(Sqld::start);
        values.extend(sqld.iter().map(|sqld| (DATABASE_URL.name.into(), sqld.url())));
        let settings = Settings::read(&|name| values.get(name).cloned()).unwrap();

        let (directory, shutdown) = (scratch_dir(), CancellationToken::new());
        let data_dir = DataDir::locate(Some(directory.path().into())).unwrap();
        let real = taskyard::ports::open(&settings, &data_dir, &shutdown).unwrap();
        let database = Arc::new(WatchedDatabase::new(real.database.clone()));
        let clock = Arc::new(MovableClock::default());
        let mut ports = Ports { database: database.clone(), clock: clock.clone(), ..real };
        adjust(&mut ports);
        let app = App::new(ports, settings);
        app.prepare().await.unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = Endpoint::at(&listener.local_addr().unwrap().to_string());
        let (served, stop) = (app.clone(), shutdown.clone());
        tokio::spawn(async move { taskyard::serve::serve(listener, &served, &stop).await });
        Self { app, database, clock, endpoint, _resources: (shutdown.drop_guard(), sqld, directory) }
    }

    /// Moves the clock on, which ends the sleeps that fall due and wakes every waiter.
    pub fn advance(&self, by: Duration) {
        self.clock.advance(by);
        self.app.ports.wakeups.notify();
    }
}

impl Deref for InProcess {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}
