//! SQL that spells columns as replies do, since a `requestId` record is made by the write itself.

/// SQL for a JSON array of the names of the projects that the row `t` is limited to, or NULL.
pub const PROJECT_NAMES: &str = "json(iif(t.projects IS NULL, NULL, (
    SELECT json_group_array(name) FROM projects WHERE id IN (SELECT value FROM json_each(t.projects)))))";

/// SQL for a time column as [`crate::Timestamp`] would write it.
macro_rules! written {
    ($column:literal) => {
        concat!("replace(strftime('%Y-%m-%dT%H:%M:%fZ', ", $column, " / 1000.0, 'unixepoch'), '.000Z', 'Z')")
    };
}

pub(crate) use written;
