//! The SQL columns of a [`super::TaskView`], for a task `t`.

use crate::catalog::Toolset;
use crate::catalog::prelude::*;

/// The ref of the task `t`.
pub(crate) const REF: &str = "(SELECT name || '/' || t.num FROM projects WHERE id = t.project)";

/// The ref of a linked task `o`, or 'hidden'.
pub(crate) const VISIBLE_REF: &str = formatcp!(
    "iif(:scope IS NULL OR o.project IN {SCOPE}, (SELECT name || '/' || o.num FROM projects WHERE id = o.project), 'hidden')"
);

pub(super) const BLOCKERS: &str = formatcp!(
    "iif(t.gated, (SELECT json_group_array(json_object('ref', ref, 'status', iif(ref = 'hidden', NULL, status))) FROM (
       SELECT {VISIBLE_REF} AS ref, o.status
       FROM (SELECT t.id AS id UNION ALL SELECT ancestor FROM ancestry WHERE task = t.id) family
       CROSS JOIN links l INDEXED BY links_unmet ON l.task = family.id AND l.unmet CROSS JOIN tasks o ON o.id = l.target
       LIMIT 10)), NULL)"
);

pub(crate) const SUMMARY: &str = formatcp!("t.uuid AS id, {REF} AS ref, t.status, t.state");

/// A list's short row. It needs [`view_sql`].
pub(crate) const ROW: &str = formatcp!(
    "{SUMMARY}, t.title, CAST(t.priority AS TEXT) AS priority, t.tags, t.due_at AS dueAt, t.agent AS agentName,
     iif(t.hold IS NULL, NULL, 1) AS hold, nullif(t.hold, 'held') AS holdReason, nullif(t.asking, 0) AS asking,
     iif(t.assignee IS NULL, NULL, (SELECT name FROM actors WHERE id = t.assignee)) AS assignee,
     iif(t.parent IS NULL, NULL, (SELECT uuid FROM tasks WHERE id = t.parent)) AS parentId,
     iif(EXISTS (SELECT 1 FROM links WHERE task = t.id AND kind = 'depends_on'), (
       SELECT json_group_array(iif(:by_id AND ref <> 'hidden', uuid, ref)) FROM (
         SELECT {VISIBLE_REF} AS ref, o.uuid FROM links l CROSS JOIN tasks o ON o.id = l.target
         WHERE l.task = t.id AND l.kind = 'depends_on' LIMIT 100)), NULL) AS dependsOn"
);

/// A task that waits to start follows its type's newest template.
pub(crate) const TEMPLATE: &str = "
    iif(t.task_type IS NULL, NULL, (
      SELECT text FROM task_types y CROSS JOIN templates m ON m.task_type = y.id WHERE y.id = t.task_type
        AND m.version = iif(t.kind = 'queued' AND NOT t.failed, y.version, coalesce(t.template, y.version))))";

/// What renders the instructions.
const INSTRUCTIONS: &str = formatcp!(
    "(SELECT instructions FROM task_texts WHERE task = t.id) AS instructions,
     (SELECT variables FROM task_texts WHERE task = t.id) AS templateVariables, {TEMPLATE} AS template"
);

/// The columns that a list's `fields` can add, by field.
pub(super) const FIELDS: [(&str, &str); 12] = [
    ("instructions", INSTRUCTIONS),
    ("criteria", "(SELECT criteria FROM task_texts WHERE task = t.id) AS criteria"),
    ("variables", "(SELECT variables FROM task_texts WHERE task = t.id) AS variables"),
    ("result", "(SELECT result FROM task_outcomes WHERE task = t.id) AS result"),
    ("outputs", "(SELECT outputs FROM task_outcomes WHERE task = t.id) AS outputs"),
    ("error", "(SELECT error FROM task_outcomes WHERE task = t.id) AS error"),
    ("checkpoint", "(SELECT checkpoint FROM task_outcomes WHERE task = t.id) AS checkpoint"),
    ("blockedBy", formatcp!("{BLOCKERS} AS blockedBy")),
    ("attempts", "t.attempts, t.max_retries AS maxRetries"),
    (
        "lease",
        "(SELECT name FROM actors WHERE id = t.worker) AS worker,
         (SELECT expires_at FROM leases WHERE task = t.id AND outcome IS NULL) AS leaseExpiresAt",
    ),
    (
        "times",
        "t.created_at AS createdAt, t.updated_at AS updatedAt, t.started_at AS startedAt, t.completed_at AS completedAt",
    ),
    (
        "settings",
        "t.locks, t.not_before AS notBefore, nullif(t.review, 'none') AS review, t.batch AS batchId, t.version,
         (SELECT uuid FROM task_types WHERE id = t.task_type) AS typeId,
         (SELECT name FROM task_types WHERE id = t.task_type) AS typeName,
         (SELECT p.name || '/' || o.num FROM tasks o, projects p WHERE o.id = t.parent AND p.id = o.project) AS parentRef,
         (SELECT name FROM actors WHERE id = t.created_by) AS createdBy",
    ),
];

/// [`ROW`] and all the [`FIELDS`].
pub(crate) const EVERYTHING: &str = formatcp!(
    "{ROW}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}",
    FIELDS[0].1,
    FIELDS[1].1,
    FIELDS[2].1,
    FIELDS[3].1,
    FIELDS[4].1,
    FIELDS[5].1,
    FIELDS[6].1,
    FIELDS[7].1,
    FIELDS[8].1,
    FIELDS[9].1,
    FIELDS[10].1,
    FIELDS[11].1
);

/// Shrimp's clients compare dependencies with ids; everyone else is better served by refs.
pub(crate) fn view_sql(call: &Call, statement: Statement) -> Statement {
    statement.bind(":by_id", call.toolset == Toolset::Shrimp)
}
