//! Group commit: the batches that queued up share one transaction, and so one sync to disk.

use std::iter;
use std::time::{Duration, Instant};

use taskyard_core::db::{DbError, Statement};
use tokio::sync::mpsc::Receiver;

use super::connection::Connection;
use super::{Job, Outcome};

/// A group takes on no more batches after this long, so that its first caller is not kept waiting.
const GROUP_TIME: Duration = Duration::from_millis(4);

pub(super) fn serve(connection: &mut Connection, mut queue: Receiver<Job>) {
    let (mut group, mut just_answered) = (Vec::new(), 0);
    while let Some(first) = queue.blocking_recv() {
        // Those just answered will soon call again. A group takes half of all callers, so that it is written
        // while the other half is being answered; if all shared one group, the two jobs would take turns.
        let size = usize::div_ceil(just_answered + 1 + queue.len(), 2);
        let rest = iter::from_fn(|| queue.try_recv().ok()).take(size - 1);
        let committed = commit_group(connection, first, rest, &mut group);
        just_answered = group.len();
        connection.abandon();
        for (job, outcome) in group.drain(..) {
            // A refusal waits for the commit too: it may rest on what an earlier batch of the group wrote.
            _ = job.reply.send(committed.clone().and(outcome));
        }
    }
}

fn commit_group(
    connection: &mut Connection,
    first: Job,
    rest: impl Iterator<Item = Job>,
    group: &mut Vec<(Job, Outcome)>,
) -> Result<(), DbError> {
    let closes_at = Instant::now() + GROUP_TIME;
    if let Err(error) = connection.execute("BEGIN IMMEDIATE") {
        group.push((first, Err(error.clone())));
        return Err(error);
    }
    // A caller that has gone must not be handed a task.
    for job in iter::once(first).chain(rest).filter(|job| !job.reply.is_closed()) {
        let attempt = run_isolated(connection, &job.statements);
        let broken = attempt.as_ref().err().cloned();
        group.push((job, attempt.flatten()));
        if let Some(error) = broken {
            return Err(DbError::Unavailable(error.to_string()));
        }
        if Instant::now() >= closes_at {
            break;
        }
    }
    connection.execute("COMMIT").map(drop).map_err(|error| DbError::Unavailable(error.to_string()))
}

/// The inner error undid this batch alone. The outer one, such as a full disk, ends the whole transaction.
fn run_isolated(connection: &mut Connection, statements: &[Statement]) -> Result<Outcome, DbError> {
    connection.execute("SAVEPOINT batch")?;
    let outcome = connection.run_all(statements);
    if let Err(error) = &outcome {
        if !connection.in_transaction() {
            return Err(error.clone());
        }
        connection.execute("ROLLBACK TO batch")?;
    }
    connection.execute("RELEASE batch")?;
    Ok(outcome)
}
