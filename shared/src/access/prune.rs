//! Deleting what can no longer let anybody in.

use crate::db::sql;
use crate::time::minutes;
use crate::{App, Result};

/// What has expired stays for a day, so that its holder is told so and is not counted as a stranger.
pub(crate) async fn prune(app: &App) -> Result<()> {
    let statements = [
        "DELETE FROM credentials WHERE expires_at <= :yesterday",
        "DELETE FROM credentials WHERE id IN (SELECT credential FROM secrets WHERE expires_at <= :yesterday)
           AND NOT EXISTS (SELECT 1 FROM secrets s
                           WHERE s.credential = credentials.id AND coalesce(s.expires_at > :yesterday, 1))",
        "DELETE FROM secrets WHERE expires_at <= :yesterday",
        "DELETE FROM credentials WHERE kind = 'lease'
           AND NOT EXISTS (SELECT 1 FROM leases l WHERE l.id = credentials.lease AND l.outcome IS NULL)",
        "DELETE FROM clients WHERE expires_at <= :now",
    ];
    let now = app.now();
    app.write(statements.map(|text| sql(text).bind(":now", now).bind(":yesterday", now - minutes(24 * 60))))
        .await?;
    Ok(())
}
