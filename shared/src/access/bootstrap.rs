//! The first admin, and the way back in for an owner who is locked out.

use super::no_auth;
use super::secret::hash;
use crate::db::{Mode, sql};
use crate::{App, Result};

pub(super) const ADMIN: &str = "admin";

pub(crate) async fn bootstrap(app: &App) -> Result<()> {
    let settings = &app.settings.access;
    let mut statements = vec![
        "INSERT OR IGNORE INTO actors (name, kind, role, created_at) VALUES (:admin, 'human', 'admin', :now)",
    ];
    if settings.admin_key.is_some() {
        statements.extend(INSTALL_KEY);
    }
    let key_hash = settings.admin_key.as_deref().map(hash);
    let bind = |text| sql(text).bind(":admin", ADMIN).bind(":hash", &key_hash).bind(":now", app.now());
    app.run(Mode::Write, statements.into_iter().map(bind).collect()).await?;
    if settings.no_auth {
        no_auth::prepare(app).await?;
    }
    Ok(())
}

/// A new key replaces the last one and restores the admin. A known key changes nothing, so that an admin
/// who was deactivated on purpose stays so.
const INSTALL_KEY: [&str; 4] = [
    "UPDATE actors SET role = 'admin', active = 1, projects = NULL
     WHERE name = :admin AND NOT EXISTS (SELECT 1 FROM secrets WHERE hash = :hash)",
    "DELETE FROM credentials
     WHERE kind = 'admin_key' AND id IS NOT (SELECT credential FROM secrets WHERE hash = :hash)",
    "INSERT INTO credentials (kind, actor, label, created_at)
     SELECT 'admin_key', id, 'TASKYARD_ADMIN_KEY', :now FROM actors
     WHERE name = :admin AND NOT EXISTS (SELECT 1 FROM secrets WHERE hash = :hash)",
    "INSERT OR IGNORE INTO secrets (hash, purpose, credential)
     SELECT :hash, 'key', id FROM credentials WHERE kind = 'admin_key'",
];
