//! Taskyard's schema. A released migration never changes: add a new one.

/// Every migration, oldest first. A migration's version is its position, counted from 1.
pub const MIGRATIONS: &[&str] = &[
    include_str!("../sql/0001_access.sql"),
    include_str!("../sql/0002_projects.sql"),
    include_str!("../sql/0003_tasks.sql"),
    include_str!("../sql/0004_activity.sql"),
    include_str!("../sql/0005_readiness.sql"),
    include_str!("../sql/0006_leases.sql"),
    include_str!("../sql/0007_webhooks.sql"),
    include_str!("../sql/0008_imports.sql"),
];

/// Splits a migration into single statements, which is all that a remote batch step takes.
///
/// A statement ends at a line that ends in `;`, and a trigger at the line `END;`.
pub fn statements(migration: &str) -> Vec<String> {
    let mut statements = Vec::new();
    let mut current = String::new();
    for line in migration.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("--")) {
        current.push_str(line);
        current.push('\n');
        let ended = if current.starts_with("CREATE TRIGGER") { line == "END;" } else { line.ends_with(';') };
        if ended {
            statements.push(std::mem::take(&mut current));
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_loses_no_sql() {
        for migration in MIGRATIONS {
            let creates = migration.lines().filter(|line| line.starts_with("CREATE ")).count();
            assert_eq!(
                statements(migration).iter().filter(|sql| sql.starts_with("CREATE ")).count(),
                creates
            );
        }
    }
}
