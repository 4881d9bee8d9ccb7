//! The directory of backups: their names, and which of them stay.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use chrono::{DateTime, NaiveDateTime, Utc};

use super::snapshot::DRAFT;
use crate::data_dir::{DataDir, create_private_dir};

const TIME: &str = "%Y%m%dT%H%M%S%.3fZ";
/// Besides the newest, the last automatic backup of each of this many days stays.
const DAYS: usize = 7;
const BEFORE_MIGRATIONS: usize = 3;
/// A draft that nothing has written to for this long was left by a crash.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Automatic,
    Migration,
    Manual,
    /// The database that a restore replaced.
    Replaced,
}

impl Reason {
    fn word(self) -> &'static str {
        match self {
            Self::Automatic => "auto",
            Self::Migration => "migration",
            Self::Manual => "manual",
            Self::Replaced => "replaced",
        }
    }
}

pub struct Backup {
    pub path: PathBuf,
    pub reason: Reason,
    pub taken_at: DateTime<Utc>,
}

pub struct Shelf(PathBuf);

impl Shelf {
    pub fn new(data_dir: &DataDir, given: Option<PathBuf>) -> Self {
        Self(given.unwrap_or_else(|| data_dir.path().join("backups")))
    }

    pub fn new_path(&self, reason: Reason) -> Result<PathBuf> {
        create_private_dir(&self.0).with_context(|| format!("Cannot make {}", self.0.display()))?;
        let now = DateTime::<Utc>::from(SystemTime::now());
        Ok(self.0.join(format!("taskyard-{}-{}.db", now.format(TIME), reason.word())))
    }

    /// Oldest first. Files with other names are not ours.
    pub fn backups(&self) -> Result<Vec<Backup>> {
        let mut backups: Vec<_> = self.files()?.into_iter().filter_map(recognise).collect();
        backups.sort_by_key(|backup| backup.taken_at);
        Ok(backups)
    }

    pub fn prune(&self, newest: usize) -> Result<()> {
        let is_abandoned = |path: &PathBuf| {
            let idle =
                fs::metadata(path).and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT))
                && idle > Some(ABANDONED)
        };
        let drafts = self.files()?.into_iter().filter(is_abandoned);
        for path in surplus(self.backups()?, newest).into_iter().map(|backup| backup.path).chain(drafts) {
            fs::remove_file(&path).with_context(|| format!("Cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        fs::read_dir(&self.0)?.map(|entry| Ok(entry?.path())).collect()
    }
}

fn recognise(path: PathBuf) -> Option<Backup> {
    let name = path.file_name()?.to_str()?.strip_prefix("taskyard-")?.strip_suffix(".db")?;
    let (time, word) = name.split_once('-')?;
    let reasons = [Reason::Automatic, Reason::Migration, Reason::Manual, Reason::Replaced];
    let reason = reasons.into_iter().find(|reason| reason.word() == word)?;
    let taken_at = NaiveDateTime::parse_from_str(time, TIME).ok()?.and_utc();
    Some(Backup { path, reason, taken_at })
}

/// What retention lets go, of backups that come oldest first. It never takes one that a person made.
fn surplus(backups: Vec<Backup>, newest: usize) -> Vec<Backup> {
    let (mut automatic, mut migrations, mut days) = (0, 0, HashSet::new());
    let is_surplus = |backup: &Backup| match backup.reason {
        Reason::Automatic => {
            automatic += 1;
            let ends_a_day = days.len() < DAYS && days.insert(backup.taken_at.date_naive());
            automatic > newest && !ends_a_day
        }
        Reason::Migration => {
            migrations += 1;
            migrations > BEFORE_MIGRATIONS
        }
        Reason::Manual | Reason::Replaced => false,
    };
    backups.into_iter().rev().filter(is_surplus).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_month_of_hourly_backups_leaves_the_newest_and_a_week_of_days() {
        let at = |hour: i64, reason| Backup {
            path: PathBuf::new(),
            reason,
            taken_at: DateTime::from_timestamp(hour * 3600, 0).unwrap(),
        };
        let mut kept = vec![(0, Reason::Manual)];
        for hour in 1..30 * 24 {
            kept.push((hour, Reason::Automatic));
            let gone = surplus(kept.iter().map(|&(hour, reason)| at(hour, reason)).collect(), 3);
            kept.retain(|(hour, _)| !gone.iter().any(|backup| backup.taken_at.timestamp() == hour * 3600));
        }
        let hours: Vec<_> = kept.iter().map(|(hour, _)| *hour).collect();
        assert_eq!(hours, [0, 575, 599, 623, 647, 671, 695, 717, 718, 719]);
    }
}
