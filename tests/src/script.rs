//! The parts of the suite that are written for Node or Python.

use std::ffi::OsStr;
use std::process::Command;

use crate::{Process, tool};

pub struct Script(Command);

impl Script {
    /// `path` starts at the checkout. A Node script finds `chromium` on its PATH.
    pub fn new(path: &str) -> Self {
        let command =
            if path.ends_with(".py") { tool("python", "python") } else { tool("node chromium", "node") };
        Self(command).arg(path)
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Leaves it running, as for a mock server.
    pub fn spawn(mut self) -> Process {
        Process::spawn(&mut self.0)
    }

    /// Runs it to its end, which must be a success, and gives all that it printed.
    pub async fn run(self) -> String {
        let mut process = self.spawn();
        let (status, log) =
            tokio::task::spawn_blocking(move || (process.wait(), process.log())).await.unwrap();
        assert!(status.success(), "the script ended with {status}:\n{log}");
        log
    }
}

impl From<Command> for Script {
    fn from(command: Command) -> Self {
        Self(command)
    }
}
