//! A real libSQL server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use taskyard::ports::HttpClient;
use taskyard_core::db::RemoteDatabase;
use taskyard_core::settings::DatabaseSettings;
use tempfile::TempDir;

use crate::{Process, WatchedDatabase, free_port, scratch_dir, tool};

pub struct Sqld {
    process: Process,
    address: String,
    directory: TempDir,
}

impl Sqld {
    pub fn start() -> Self {
        let (directory, address) = (scratch_dir(), format!("127.0.0.1:{}", free_port()));
        Self { process: launch(&directory, &address).unwrap(), address, directory }
    }

    /// The value for `TASKYARD_DATABASE_URL`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn database(&self) -> WatchedDatabase {
        let settings = DatabaseSettings { url: self.url().parse().unwrap(), token: None };
        WatchedDatabase::new(Arc::new(RemoteDatabase::new(settings, Arc::new(HttpClient::default()))))
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills it, and starts it again with the same address and data.
    pub fn restart(&mut self) {
        self.kill();
        self.process = launch(&self.directory, &self.address).unwrap();
    }
}

fn launch(directory: &TempDir, address: &str) -> Result<Process, String> {
    let mut command = tool("sqld", "sqld");
    command
        .args(["--no-welcome", "--http-listen-addr", address])
        .current_dir(directory)
        .env("RUST_LOG", "warn");
    // Its default, a checkpoint in the midst of writes, can wedge it: see docs/deploy.md.
    command.args(["--checkpoint-interval-s", "3600"]);
    let mut process = Process::spawn(&mut command);
    process.wait_until(|_| is_healthy(address).ok())?;
    Ok(process)
}

fn is_healthy(address: &str) -> std::io::Result<()> {
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(b"GET /health HTTP/1.0\r\n\r\n")?;
    stream.read_exact(&mut [0])
}
