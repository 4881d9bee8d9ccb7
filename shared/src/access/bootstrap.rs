//! The first admin.

use super::authenticate::hash;
use crate::db::sql;
use crate::{App, Result};

/// Makes `TASKYARD_ADMIN_KEY` the key of the actor `admin`, in place of any earlier value.
pub(crate) async fn bootstrap(app: &App) -> Result<()> {
    let Some(key) = &app.settings.access.admin_key else { return Ok(()) };
    let statements = [
        "INSERT OR IGNORE INTO actors (name, kind, role, created_at) VALUES ('admin', 'human', 'admin', :now)",
        "DELETE FROM credentials WHERE kind = 'admin_key' AND hash <> :hash",
        "INSERT OR IGNORE INTO credentials (hash, kind, actor, created_at)
         SELECT :hash, 'admin_key', id, :now FROM actors WHERE name = 'admin'",
    ];
    app.write(statements.map(|text| sql(text).bind(":hash", hash(key)).bind(":now", app.now()))).await?;
    Ok(())
}
