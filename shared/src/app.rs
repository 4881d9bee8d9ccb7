//! The running application: a host's ports, its settings, and what the process may cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::activity::ScanMarks;
use crate::db::{self, Batch, Mode, Rows, Statement};
use crate::ports::Ports;
use crate::site::LatestSite;
use crate::{Error, Result, Settings, Timestamp, access, catalog, queue, webhooks};

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub ports: Ports,
    pub settings: Settings,
    pub(crate) access: access::Memory,
    pub(crate) latest_site: LatestSite,
    pub(crate) scan_marks: ScanMarks,
    pub(crate) webhooks: webhooks::Memory,
    prepared: AtomicBool,
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    pub fn new(ports: Ports, settings: Settings) -> Self {
        Self(Arc::new(Shared {
            ports,
            settings,
            access: access::Memory::default(),
            latest_site: LatestSite::default(),
            scan_marks: ScanMarks::default(),
            webhooks: webhooks::Memory::default(),
            prepared: AtomicBool::new(false),
        }))
    }

    /// Migrates the database and installs the admin key. Free once it has succeeded, and safe to race.
    pub async fn prepare(&self) -> Result<()> {
        if !self.prepared.load(Ordering::Acquire) {
            Box::pin(db::migrate(&*self.ports.database, self.now())).await?;
            Box::pin(access::bootstrap(self)).await?;
            self.prepared.store(true, Ordering::Release);
        }
        Ok(())
    }

    /// The chores that a host runs once a minute. Claims do not depend on them.
    pub async fn maintain(&self) -> Result<()> {
        self.prepare().await?;
        queue::reap(self).await?;
        self.write([catalog::prune_requests(self.now())]).await?;
        access::prune(self).await
    }

    pub fn now(&self) -> Timestamp {
        self.ports.clock.now()
    }

    /// Reads from one snapshot, in one round trip.
    pub(crate) async fn read<const N: usize>(&self, statements: [Statement; N]) -> Result<[Rows; N]> {
        one_each(self.run(Mode::Read, statements.into()).await?)
    }

    /// Commits all the statements or none, in one round trip. It wakes nobody: see `Call::write`.
    pub(crate) async fn write<const N: usize>(&self, statements: [Statement; N]) -> Result<[Rows; N]> {
        one_each(self.run(Mode::Write, statements.into()).await?)
    }

    pub(crate) async fn run(&self, mode: Mode, statements: Vec<Statement>) -> Result<Vec<Rows>> {
        Ok(self.ports.database.run(Batch { mode, statements }).await?)
    }

    pub(crate) fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.ports.random.fill(&mut bytes);
        bytes
    }

    /// A version 7 UUID: ordered by time, so that its index grows at one end.
    pub(crate) fn new_uuid(&self) -> String {
        let millis = self.now().millis().unsigned_abs();
        uuid::Builder::from_unix_timestamp_millis(millis, &self.random()).into_uuid().to_string()
    }
}

pub(crate) fn one_each<const N: usize>(results: Vec<Rows>) -> Result<[Rows; N]> {
    results.try_into().map_err(|_| Error::internal("the database answered another number of statements"))
}
