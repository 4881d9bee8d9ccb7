//! Calls of the schema's `sweep`, which recovers lapsed leases and queues the tasks that have come due.

use const_format::formatcp;

use crate::activity::{EventId, LAST_EVENT};
use crate::catalog::Call;
use crate::db::{Statement, sql};
use crate::projects::ProjectId;
use crate::{App, Result};

/// Sweeps the projects whose `reaperIntervalMinutes` comes round in this minute.
pub(crate) async fn reap(app: &App) -> Result<()> {
    let sweep =
        sql("INSERT INTO sweep SELECT id, :now FROM projects WHERE (:now / 60000) % reaper_minutes = 0");
    let last_event = sql(formatcp!("SELECT {LAST_EVENT}"));
    let [before, _, after] =
        app.write([last_event.clone(), sweep.bind(":now", app.now()), last_event]).await?;
    let (EventId(before), EventId(after)) = (before.scalar()?, after.scalar()?);
    if after > before {
        tracing::info!(changes = after - before, "swept the queues");
        app.ports.wakeups.notify();
    }
    Ok(())
}

/// Sweeps one project now.
pub(super) fn project(call: &Call, project: ProjectId) -> Statement {
    call.sql("INSERT INTO sweep VALUES (:project, :now)").bind(":project", project)
}
