//! The backups that a server takes by itself.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, value_parser};
use taskyard_core::App;
use taskyard_core::db::{SCHEMA_VERSION, stored_version};

use super::shelf::{Reason, Shelf};
use super::snapshot;
use crate::data_dir::DataDir;

#[derive(Args)]
pub struct Schedule {
    /// Whether to back up the embedded database at intervals
    #[arg(long, env = "TASKYARD_AUTO_BACKUP", value_name = "BOOL", default_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    auto_backup: bool,
    /// The seconds between automatic backups
    #[arg(long, env = "TASKYARD_BACKUP_INTERVAL", value_name = "SECONDS", default_value = "3600")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    backup_interval: u32,
    /// How many of the newest automatic backups stay, besides the last of each of 7 days
    #[arg(long, env = "TASKYARD_BACKUP_KEEP", value_name = "COUNT", default_value = "6")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    backup_keep: u16,
    /// Where backups are kept (default: `backups` in the data directory)
    #[arg(long, env = "TASKYARD_BACKUP_DIR", value_name = "DIR")]
    backup_dir: Option<PathBuf>,
}

pub struct Backups {
    /// None for a remote database, which its own host backs up.
    database: Option<PathBuf>,
    shelf: Shelf,
    interval: Option<Duration>,
    keep: usize,
    /// Whether this start found no data.
    is_new: bool,
}

impl Backups {
    /// Takes a backup first if the server is about to migrate the database, and fails if it cannot.
    pub async fn start(schedule: Schedule, data_dir: &DataDir, app: &App) -> Result<Self> {
        let database = app.settings.database.is_none().then(|| data_dir.database());
        let version = if database.is_some() { stored_version(&*app.ports.database).await? } else { 0 };
        let backups = Self {
            database,
            shelf: Shelf::new(data_dir, schedule.backup_dir),
            interval: schedule.auto_backup.then(|| Duration::from_secs(schedule.backup_interval.into())),
            keep: schedule.backup_keep.into(),
            is_new: version == 0,
        };
        if (1..SCHEMA_VERSION).contains(&version) {
            backups
                .take(Reason::Migration)
                .await
                .context("The database needs a migration, and a backup before it")?;
        }
        Ok(backups)
    }

    /// The interval runs from the last backup, so a server that is never up for a whole one still takes them.
    pub async fn keep_taking(&self) {
        let (Some(interval), Some(_)) = (self.interval, &self.database) else { return };
        let backups = self.shelf.backups().unwrap_or_default();
        let last = backups.iter().rfind(|backup| backup.reason == Reason::Automatic);
        let mut last = last.map(|backup| SystemTime::from(backup.taken_at));
        let waited = last.map_or(interval, |last| last.elapsed().unwrap_or_default());
        tokio::time::sleep(if self.is_new { interval } else { interval.saturating_sub(waited) }).await;
        loop {
            let now = SystemTime::now();
            if last.is_none_or(|last| last > now || self.has_changed_since(last)) {
                match self.take(Reason::Automatic).await {
                    Ok(()) => last = Some(now),
                    Err(error) => tracing::error!("{error:#}"),
                }
            }
            tokio::time::sleep(interval).await;
        }
    }

    /// An idle server takes no backups, which would only push out the ones that differ.
    fn has_changed_since(&self, time: SystemTime) -> bool {
        /// Some file systems round a file's time down by this much.
        const COARSEST_CLOCK: Duration = Duration::from_secs(2);
        let files =
            self.database.iter().flat_map(|database| [database.clone(), database.with_extension("db-wal")]);
        files
            .filter_map(|file| fs::metadata(file).ok()?.modified().ok())
            .any(|changed| changed + COARSEST_CLOCK >= time)
    }

    async fn take(&self, reason: Reason) -> Result<()> {
        let Some(database) = &self.database else { return Ok(()) };
        let path = self.shelf.new_path(reason)?;
        snapshot::take(database.clone(), path.clone()).await?;
        tracing::info!(path = %path.display(), "backed up the database");
        self.shelf.prune(self.keep)
    }
}
