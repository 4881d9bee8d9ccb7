//! What the passing of time does to a queue: leases lapse, and delayed tasks come due.

use const_format::formatcp;

use crate::catalog::Call;
use crate::db::{Statement, sql};
use crate::projects::ProjectId;
use crate::{App, Result};

/// Each is completed by a condition on `project`.
pub(super) const EXPIRE: &str = "
    UPDATE leases SET outcome = 'expired', ended_at = :now, note = 'The lease expired.',
      task_version = (SELECT version + 1 FROM tasks WHERE id = task)
    WHERE outcome IS NULL AND expires_at <= :now AND";

pub(super) const PROMOTE: &str = "
    UPDATE tasks INDEXED BY tasks_delayed SET delayed = 0, queued_at = max(queued_at, not_before), updated_at = :now
    WHERE delayed AND not_before <= :now AND";

/// Sweeps the projects whose `reaperIntervalMinutes` comes round in this minute.
pub(crate) async fn reap(app: &App) -> Result<()> {
    const DUE: &str = "project IN (SELECT id FROM projects WHERE (:now / 60000) % reaper_minutes = 0)";
    let sweep = [formatcp!("{EXPIRE} {DUE} RETURNING id"), formatcp!("{PROMOTE} {DUE} RETURNING id")];
    let [expired, promoted] = app.write(sweep.map(|text| sql(text).bind(":now", app.now()))).await?;
    if !(expired.is_empty() && promoted.is_empty()) {
        tracing::info!(expired = expired.rows.len(), promoted = promoted.rows.len(), "swept the queues");
        app.ports.wakeups.notify();
    }
    Ok(())
}

/// Sweeps one project now. The first statement yields a row for each lease that lapsed.
pub(super) fn project(call: &Call, project: ProjectId) -> [Statement; 2] {
    [formatcp!("{EXPIRE} project = :project RETURNING id"), formatcp!("{PROMOTE} project = :project")]
        .map(|text| call.sql(text).bind(":project", project))
}
