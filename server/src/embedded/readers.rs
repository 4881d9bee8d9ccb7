//! Readers take turns at one queue. In WAL mode they never wait for the writer.

use std::sync::Mutex;

use taskyard_core::db::Statement;
use tokio::sync::mpsc::Receiver;

use super::connection::Connection;
use super::{Job, Outcome};

pub(super) fn serve(connection: &mut Connection, queue: &Mutex<Receiver<Job>>) {
    while let Some(job) = next_job(queue) {
        if !job.reply.is_closed() {
            let outcome = read_snapshot(connection, &job.statements);
            connection.abandon();
            _ = job.reply.send(outcome);
        }
    }
}

fn next_job(queue: &Mutex<Receiver<Job>>) -> Option<Job> {
    queue.lock().ok()?.blocking_recv()
}

/// Leaves its transaction open for the caller to end.
fn read_snapshot(connection: &mut Connection, statements: &[Statement]) -> Outcome {
    if statements.len() > 1 {
        connection.execute("BEGIN")?;
    }
    connection.run_all(statements)
}
