//! `taskyard restore`: put a backup in the database's place.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use taskyard_core::db::SCHEMA_VERSION;
use tempfile::NamedTempFile;

use super::shelf::Reason;
use super::{Places, snapshot};

#[derive(Args)]
pub struct RestoreOptions {
    /// The backup, as `taskyard backup --list` names it
    file: PathBuf,
    #[command(flatten)]
    places: Places,
}

pub async fn restore(options: RestoreOptions) -> Result<()> {
    let (data_dir, shelf) = options.places.locate()?;
    let _lock = data_dir.lock().context("Stop the server before restoring its database")?;
    let database = data_dir.database();
    let draft = checked_copy(&options.file, &database)
        .with_context(|| format!("Cannot restore {}, so nothing was changed", options.file.display()))?;

    if database.exists() {
        let kept = shelf.new_path(Reason::Replaced)?;
        if snapshot::take(database.clone(), kept.clone()).await.is_err() {
            // It is damaged, which is a likely reason to restore. Its bytes may still be of use.
            fs::copy(&database, &kept)?;
            unless_missing(fs::copy(log_of(&database), log_of(&kept)).map(drop))?;
        }
        println!("The database that was there is kept as {}.", kept.display());
    }
    // The old database's log would be replayed into the new one.
    unless_missing(fs::remove_file(log_of(&database)))?;
    unless_missing(fs::remove_file(database.with_extension("db-shm")))?;
    snapshot::publish(draft, &database)?;
    println!("Restored {}.", options.file.display());
    Ok(())
}

/// The copy is what gets checked, so the backup itself is never opened for writing.
fn checked_copy(backup: &Path, database: &Path) -> Result<NamedTempFile> {
    let has_log = fs::metadata(log_of(backup)).is_ok_and(|log| log.len() > 0);
    ensure!(!has_log, "part of its data is in its -wal file. Copy a live database with `taskyard backup`");
    let mut draft = snapshot::draft_beside(database)?;
    io::copy(&mut File::open(backup)?, &mut draft)?;
    let version = snapshot::check(draft.path())?;
    ensure!(
        version <= SCHEMA_VERSION,
        "a newer Taskyard wrote it (schema version {version}). Upgrade Taskyard"
    );
    Ok(draft)
}

fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn unless_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
