//! The database port on a local libSQL file: one writer thread and a few reader threads.

mod connection;
mod file;
mod readers;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use async_trait::async_trait;
use taskyard_core::db::{Batch, DbError, Mode, Rows, Statement};
use taskyard_core::ports::Database;
use tokio::sync::{mpsc, oneshot};

use self::connection::Connection;

/// How many batches may wait for the writer, or for a reader, before callers are turned away.
const QUEUE_LENGTH: usize = 4096;
const READERS: usize = 4;

type Outcome = Result<Vec<Rows>, DbError>;

struct Job {
    statements: Vec<Statement>,
    reply: oneshot::Sender<Outcome>,
}

pub struct EmbeddedDatabase {
    writes: mpsc::Sender<Job>,
    reads: mpsc::Sender<Job>,
    // Last, so that it is dropped after the queues whose closing ends the threads.
    _threads: Threads,
}

impl EmbeddedDatabase {
    /// Opens the file, or makes it if there is none. A damaged file is refused and left as it is.
    pub fn open(path: &Path) -> Result<Self> {
        let writer = file::open_writer(path)?;
        let readers = (0..READERS).map(|_| file::open_reader(path)).collect::<Result<Vec<_>>>()?;
        let (writes, write_queue) = mpsc::channel(QUEUE_LENGTH);
        let (reads, read_queue) = mpsc::channel(QUEUE_LENGTH);
        let read_queue = Arc::new(Mutex::new(read_queue));
        let mut threads = Vec::new();
        for reader in readers {
            let queue = Arc::clone(&read_queue);
            threads.push(spawn("db-reader", reader, move |reader| readers::serve(reader, &queue))?);
        }
        threads.push(spawn("db-writer", writer, move |writer| writer::serve(writer, write_queue))?);
        Ok(Self { writes, reads, _threads: Threads(threads) })
    }
}

#[async_trait]
impl Database for EmbeddedDatabase {
    async fn run(&self, Batch { mode, statements }: Batch) -> Outcome {
        let queue = if mode == Mode::Write { &self.writes } else { &self.reads };
        let (reply, outcome) = oneshot::channel();
        queue.try_send(Job { statements, reply }).map_err(|cause| DbError::Unavailable(cause.to_string()))?;
        outcome.await.map_err(|_| DbError::Unavailable("a database thread has stopped".into()))?
    }
}

fn spawn(
    name: &str,
    mut connection: Connection,
    work: impl FnOnce(&mut Connection) + Send + 'static,
) -> Result<JoinHandle<Connection>> {
    Ok(thread::Builder::new().name(name.into()).spawn(move || {
        work(&mut connection);
        connection
    })?)
}

/// Closes the connections one by one, the writer's last. A connection folds the write-ahead log into the
/// file only if it finds no other open, so two that closed at once would each leave it to the other.
struct Threads(Vec<JoinHandle<Connection>>);

impl Drop for Threads {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            drop(thread.join());
        }
    }
}
