//! Making, checking and opening the database file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::connection::Connection;
use crate::data_dir::create_private;

/// A check reads the whole file, so a larger one is trusted until a damaged page is met.
const CHECKED_BYTES: u64 = 8 * 1024 * 1024;

const SHARED_SETTINGS: &[&str] = &["PRAGMA busy_timeout = 5000", "PRAGMA temp_store = MEMORY"];

const WRITER_SETTINGS: &[&str] = &[
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = FULL",
    // macOS's plain fsync stops at the drive's cache.
    "PRAGMA fullfsync = ON",
    "PRAGMA cache_size = -16384",
    // The queue rewrites the same few pages, so a longer log makes each checkpoint little dearer.
    "PRAGMA wal_autocheckpoint = 4000",
    "PRAGMA journal_size_limit = 67108864",
];

pub(super) fn open_writer(path: &Path) -> Result<Connection> {
    if !path.try_exists()? {
        create(path).with_context(|| format!("Cannot create the database {}", path.display()))?;
    }
    open_checked(path).with_context(|| {
        format!(
            "The database {} is damaged or unreadable, and was left as it is. \
             Restore a backup, or move the file away to start afresh",
            path.display()
        )
    })
}

pub(super) fn open_reader(path: &Path) -> Result<Connection> {
    open(path, &["PRAGMA query_only = ON"])
}

/// The file appears whole or not at all, so an empty one always means lost data.
fn create(path: &Path) -> Result<()> {
    let draft = path.with_extension("new");
    // libSQL gives the log and its index the same permissions.
    create_private(&draft)?;
    drop(open(&draft, WRITER_SETTINGS)?);
    Ok(fs::rename(draft, path)?)
}

fn open_checked(path: &Path) -> Result<Connection> {
    let size = fs::metadata(path)?.len();
    ensure!(size > 0, "the file is empty");
    let mut connection = open(path, WRITER_SETTINGS)?;
    if size <= CHECKED_BYTES {
        let verdict: String = connection.execute("PRAGMA quick_check(1)")?.scalar()?;
        ensure!(verdict == "ok", "{verdict}");
    }
    Ok(connection)
}

fn open(path: &Path, settings: &[&'static str]) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    for setting in SHARED_SETTINGS.iter().chain(settings) {
        connection.execute(setting)?;
    }
    Ok(connection)
}
