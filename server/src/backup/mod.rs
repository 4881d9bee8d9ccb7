//! Backups of the embedded database. A backup is a database file that is complete by itself.

mod automatic;
mod restore;
mod shelf;
mod snapshot;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

pub use self::automatic::{Backups, Schedule};
pub use self::restore::{RestoreOptions, restore};
use self::shelf::{Reason, Shelf};
use crate::data_dir::DataDir;
use crate::terminal::print;

#[derive(Args)]
struct Places {
    /// The server's data directory
    #[arg(long, env = "TASKYARD_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Where its backups are kept (default: `backups` in the data directory)
    #[arg(long, env = "TASKYARD_BACKUP_DIR", value_name = "DIR")]
    backup_dir: Option<PathBuf>,
}

impl Places {
    fn locate(self) -> Result<(DataDir, Shelf)> {
        let data_dir = DataDir::locate(self.data_dir)?;
        let shelf = Shelf::new(&data_dir, self.backup_dir);
        Ok((data_dir, shelf))
    }
}

#[derive(Args)]
pub struct BackupOptions {
    /// The file to write (default: a new one among the backups, which is never pruned)
    file: Option<PathBuf>,
    /// List the backups instead, oldest first
    #[arg(long, conflicts_with = "file")]
    list: bool,
    #[command(flatten)]
    places: Places,
}

pub async fn backup(options: BackupOptions) -> Result<()> {
    let (data_dir, shelf) = options.places.locate()?;
    if options.list {
        return shelf.backups()?.iter().try_for_each(|backup| print(backup.path.to_string_lossy()));
    }
    let database = data_dir.database();
    ensure!(
        database.exists(),
        "There is no database in {}. Give --data-dir; for a remote database, use `taskyard export`.",
        data_dir.path().display()
    );
    let path = options.file.map_or_else(|| shelf.new_path(Reason::Manual), Ok)?;
    snapshot::take(database, path.clone()).await?;
    print(path.to_string_lossy())
}
