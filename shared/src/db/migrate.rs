//! Brings a database up to this program's schema.

use taskyard_migrations::{MIGRATIONS, statements};

use super::{Batch, DbError, Mode, sql};
use crate::ports::Database;
use crate::{Code, Result, Timestamp};

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

/// Versions live in a table because Turso makes `user_version` read-only.
const CREATE_LEDGER: &str =
    "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, applied_at INTEGER NOT NULL) STRICT";

/// The schema version of a database: 0 for a new one.
pub async fn stored_version(database: &dyn Database) -> Result<usize> {
    let statements = vec![sql(CREATE_LEDGER), sql("SELECT coalesce(max(version), 0) FROM migrations")];
    database.run(Batch { mode: Mode::Write, statements }).await?.pop().unwrap_or_default().scalar()
}

pub(crate) async fn migrate(database: &dyn Database, now: Timestamp) -> Result<()> {
    loop {
        let version = stored_version(database).await?;
        if version > SCHEMA_VERSION {
            return Err(Code::Unavailable.because(format!(
                "The database has schema version {version}, and this Taskyard knows only {SCHEMA_VERSION}. Upgrade Taskyard."
            )));
        }
        if version == SCHEMA_VERSION {
            return Ok(());
        }
        match database.run(upgrade(version, now)).await {
            Ok(_) => tracing::info!(from = version, to = SCHEMA_VERSION, "migrated the database"),
            Err(DbError::Refused(words)) if words.contains("migrations.version") => {
                tracing::debug!("another host migrated first");
            }
            Err(error) => return Err(error.into()),
        }
    }
}

/// Each ledger row comes before its migration, so that a host that lost the race stops there.
fn upgrade(from: usize, now: Timestamp) -> Batch {
    let steps = MIGRATIONS.iter().zip(1_usize..).skip(from).flat_map(|(migration, version)| {
        let entry =
            sql("INSERT INTO migrations VALUES (:version, :now)").bind(":version", version).bind(":now", now);
        std::iter::once(entry).chain(statements(migration).into_iter().map(sql))
    });
    Batch { mode: Mode::Write, statements: steps.collect() }
}
