//! A real server, on either host.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{Arc, LazyLock};

use taskyard::embedded::EmbeddedDatabase;
use taskyard_core::settings::DATABASE_URL;
use tempfile::TempDir;

use crate::endpoint::settings_with;
use crate::tools::worker_build;
use crate::{Endpoint, Process, Sqld, WatchedDatabase, free_port, scratch_dir, taskyard, tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Native,
    Worker,
}

impl Host {
    /// The one that `TASKYARD_TEST_HOST` names.
    pub fn under_test() -> Self {
        match std::env::var("TASKYARD_TEST_HOST").as_deref() {
            Ok("native") | Err(_) => Self::Native,
            Ok("worker") => Self::Worker,
            Ok(other) => panic!("TASKYARD_TEST_HOST is native or worker, not {other}"),
        }
    }
}

pub struct Server {
    pub process: Process,
    endpoint: Endpoint,
    host: Host,
    settings: BTreeMap<String, String>,
    /// A Worker's own database, when the settings name none.
    sqld: Option<Sqld>,
    data_dir: TempDir,
}

impl Server {
    /// The server that all tests share. A test keeps to its own projects and names there.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Server> = LazyLock::new(|| Server::start(&[]));
        &SHARED
    }

    /// An empty server. It has [`crate::ADMIN_KEY`] and no rate limit; an empty value unsets either.
    pub fn start(settings: &[(&str, &str)]) -> Self {
        Self::start_on(Host::under_test(), settings)
    }

    pub fn start_on(host: Host, settings: &[(&str, &str)]) -> Self {
        let mut settings = settings_with(settings);
        let sqld = (host == Host::Worker && !settings.contains_key(DATABASE_URL.name)).then(Sqld::start);
        settings.extend(sqld.iter().map(|sqld| (DATABASE_URL.name.into(), sqld.url())));
        let data_dir = scratch_dir();
        let (process, endpoint) =
            launch(host, &settings, data_dir.path(), &format!("127.0.0.1:{}", free_port()))
                .unwrap_or_else(|log| panic!("no server: {log}"));
        Self { process, endpoint, host, settings, sqld, data_dir }
    }

    pub fn data_dir(&self) -> &Path {
        self.data_dir.path()
    }

    /// Its own database, for looking behind the server's back.
    pub fn database(&self) -> WatchedDatabase {
        let embedded = || Arc::new(EmbeddedDatabase::open(&self.data_dir().join("taskyard.db")).unwrap());
        self.sqld.as_ref().map_or_else(|| WatchedDatabase::new(embedded()), Sqld::database)
    }

    pub fn log(&self) -> String {
        self.process.log()
    }

    /// Asks it to stop, and waits until it has.
    pub fn stop(&mut self) -> ExitStatus {
        self.process.signal("TERM");
        self.process.wait()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills it if it runs, and starts it again with the same address and data, and these settings changed.
    pub fn restart(&mut self, changes: &[(&str, &str)]) {
        self.try_restart(changes).unwrap_or_else(|log| panic!("no server: {log}"));
    }

    /// Gives the log of a server that refuses to start.
    pub fn try_restart(&mut self, changes: &[(&str, &str)]) -> Result<(), String> {
        self.kill();
        self.settings.extend(changes.iter().map(|&(name, value)| (name.into(), value.into())));
        (self.process, _) = launch(self.host, &self.settings, self.data_dir.path(), self.endpoint.address())?;
        Ok(())
    }
}

impl Deref for Server {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

fn launch(
    host: Host,
    settings: &BTreeMap<String, String>,
    data_dir: &Path,
    listen: &str,
) -> Result<(Process, Endpoint), String> {
    let mut command;
    if host == Host::Native {
        command = taskyard();
        command.arg("serve");
    } else {
        command = tool("node", "node");
        command.arg("tests/support/workerd.js").arg(worker_build()).env("TMPDIR", data_dir);
        command.env("WRANGLER_LOG_PATH", data_dir);
    }
    command.env("TASKYARD_LISTEN", listen).env("TASKYARD_DATA_DIR", data_dir).envs(settings);
    let mut process = Process::spawn(&mut command);
    let address = process.wait_for_line("listening on ")?;
    Ok((process, Endpoint::at(&address)))
}
