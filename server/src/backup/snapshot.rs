//! Copying a database while it is in use, and checking a copy.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::FutureExt;
use libsql::{Connection, OpenFlags};
use tempfile::NamedTempFile;

/// What the name of a copy starts with until it is complete.
pub const DRAFT: &str = ".taskyard-draft-";

/// Writes one consistent moment of `database` to `target`, which appears checked and whole, or not at all.
/// In WAL mode the copy is a reader, so writers do not wait for it.
pub async fn take(database: PathBuf, target: PathBuf) -> Result<()> {
    let failure = format!("Cannot back up to {}", target.display());
    let copy = move || {
        ensure!(!target.exists(), "the file exists");
        let draft = draft_beside(&target)?;
        let draft_path = draft.path().to_str().context("the path is not UTF-8")?;
        finished(open(&database)?.execute("VACUUM INTO ?", [draft_path]))?;
        check(draft.path())?;
        publish(draft, &target)
    };
    tokio::task::spawn_blocking(copy).await?.context(failure)
}

/// An empty file that only its owner can read, on the file system of `target`.
pub fn draft_beside(target: &Path) -> Result<NamedTempFile> {
    Ok(tempfile::Builder::new().prefix(DRAFT).tempfile_in(folder_of(target))?)
}

pub fn publish(draft: NamedTempFile, target: &Path) -> Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    // The new name is durable only once its directory is.
    if cfg!(unix) {
        File::open(folder_of(target))?.sync_all()?;
    }
    Ok(())
}

/// Runs the full integrity check, and returns the schema version.
pub fn check(path: &Path) -> Result<usize> {
    let connection = open(path)?;
    let first_row =
        |query| finished(finished(connection.query(query, ()))?.next())?.context("it gave no answer");
    let verdict: String = first_row("PRAGMA integrity_check(1)")?.get(0)?;
    ensure!(verdict == "ok", "it is damaged: {verdict}");
    let version = first_row("SELECT coalesce(max(version), 0) FROM migrations")
        .context("it is not a Taskyard database")?;
    Ok(version.get::<u32>(0)? as usize)
}

fn open(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
    let connection = finished(libsql::Builder::new_local(path).flags(flags).build())?.connect()?;
    connection.busy_timeout(std::time::Duration::from_secs(5))?;
    Ok(connection)
}

/// On a local file, libSQL's futures do their work in the first poll.
fn finished<T>(work: impl Future<Output = libsql::Result<T>>) -> Result<T> {
    Ok(work.now_or_never().context("libSQL did not finish")??)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
