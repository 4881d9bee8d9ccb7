//! The one query that gathers a brief.

use const_format::formatcp;

use super::Lease;
use crate::catalog::SCOPE;
use crate::tasks::{ROW, TEMPLATE, VISIBLE_REF};

/// The most related tasks, and the most notes of each kind, that are read. More would not fit anyway.
pub(super) const ROWS: usize = 200;
pub(super) const NOTES: usize = 20;

/// Stored JSON, or the start of its text if it is long: enough that the budget still sees that it must be cut.
macro_rules! clipped {
    ($column:literal) => {
        concat!(
            "json(iif(length(",
            $column,
            ") > 12000, json_quote(substr(",
            $column,
            " ->> '$', 1, 12000)), ",
            $column,
            "))"
        )
    };
}

/// Of a linked task `o`, with its outcome `x` joined only if the caller may see it.
const RELATIVE: &str = formatcp!(
    "json_object('ref', {VISIBLE_REF}, 'title', iif({SEEN}, o.title, NULL), 'status', iif({SEEN}, nullif(o.status, 'completed'), NULL),
                 'result', {}, 'outputs', {})",
    clipped!("x.result"),
    clipped!("x.outputs")
);
const SEEN: &str = formatcp!("(:scope IS NULL OR o.project IN {SCOPE})");
const WITH_OUTCOME: &str = formatcp!("LEFT JOIN task_outcomes x ON x.task = o.id AND {SEEN}");
const COMMENT: &str =
    "json_object('by', (SELECT name FROM actors WHERE id = author), 'text', substr(body, 1, 4001))";

/// A JSON array with one `item` for each of `rows`, or NULL. Most lists are empty, and looking costs less than gathering.
macro_rules! list {
    ($item:expr, $rows:expr, $order:expr) => {
        formatcp!(
            "iif(EXISTS (SELECT 1 FROM {rows}),
                 (SELECT json_group_array(json(item)) FROM (SELECT {} AS item FROM {rows} {})), NULL)",
            $item,
            $order,
            rows = $rows
        )
    };
}

const NEWEST: &str = formatcp!("ORDER BY id DESC LIMIT {NOTES}");
const ANSWERS: &str = list!(
    "json_object('question', substr(question, 1, 4001), 'answer', substr(answer, 1, 4001),
                 'by', (SELECT name FROM actors WHERE id = answered_by))",
    "questions WHERE task = t.id AND answer IS NOT NULL",
    NEWEST
);
const FEEDBACK: &str = list!(COMMENT, "comments WHERE task = t.id AND kind = 'feedback'", NEWEST);
const COMMENTS: &str = list!(COMMENT, "comments WHERE task = t.id AND kind = 'comment'", NEWEST);
const ERRORS: &str = list!(
    "json_object('by', agent, 'text', substr(note, 1, 4001))",
    "leases WHERE task = t.id AND note IS NOT NULL AND outcome <> 'asked'",
    NEWEST
);
const GOALS: &str = list!(
    formatcp!(
        "json_object('ref', {VISIBLE_REF}, 'title', o.title,
                     'instructions', (SELECT substr(instructions, 1, 12000) FROM task_texts WHERE task = o.id))"
    ),
    "ancestry a CROSS JOIN tasks o ON o.id = a.ancestor WHERE a.task = t.id",
    "ORDER BY a.distance"
);
const DEPENDENCIES: &str = list!(
    RELATIVE,
    formatcp!(
        "(SELECT t.id AS id UNION ALL SELECT ancestor FROM ancestry WHERE task = t.id) family
         CROSS JOIN links k ON k.task = family.id AND k.kind = 'depends_on' CROSS JOIN tasks o ON o.id = k.target
         {WITH_OUTCOME}"
    ),
    formatcp!("LIMIT {ROWS}")
);
const SUBTASKS: &str = list!(
    RELATIVE,
    formatcp!("tasks o {WITH_OUTCOME} WHERE o.parent = t.id AND o.status <> 'deleted'"),
    formatcp!("LIMIT {ROWS}")
);
const ATTACHMENTS: &str = list!(
    "json_object('type', kind, 'reference', reference, 'label', label)",
    "attachments WHERE task = t.id",
    formatcp!("LIMIT {NOTES}")
);
const RESEARCH: &str = list!(
    "json_object('topic', r.topic, 'recommendation', r.notes ->> '$.recommendations[#-1].primary')",
    formatcp!(
        "research_links k CROSS JOIN research r ON r.id = k.research
         WHERE k.task = t.id AND (:scope IS NULL OR r.project IN {SCOPE})"
    ),
    formatcp!("LIMIT {NOTES}")
);

/// Joins to a lease `l` what [`BRIEF`] selects from.
pub(super) const SOURCES: &str = "
    CROSS JOIN tasks t ON t.id = l.task CROSS JOIN projects p ON p.id = t.project
    LEFT JOIN task_texts texts ON texts.task = t.id LEFT JOIN task_outcomes earlier ON earlier.task = t.id";

/// Selects a brief's row. It needs `:new_secret`, and what [`ROW`] needs.
pub(super) const BRIEF: &str = formatcp!(
    "SELECT {ROW}, {lease}, nullif(l.secret <> :new_secret, 0) AS resumed,
       t.locks, nullif(t.review, 'none') AS review, t.batch AS batchId, iif(t.attempts > 1, t.attempts, NULL) AS attempts,
       texts.instructions, texts.criteria, texts.variables, texts.variables AS templateVariables, {TEMPLATE} AS template,
       p.instructions AS projectInstructions, p.rules,
       earlier.checkpoint AS lastCheckpoint, earlier.result AS lastResult, earlier.outputs AS lastOutputs,
       {ANSWERS} AS answers, {FEEDBACK} AS feedback, {COMMENTS} AS comments, {ERRORS} AS errors,
       iif(t.parent IS NULL, NULL, {GOALS}) AS goals,
       iif(t.parent IS NULL AND NOT EXISTS (SELECT 1 FROM links WHERE task = t.id), NULL, {DEPENDENCIES}) AS dependencies,
       iif(t.subtasks IS NULL, NULL, {SUBTASKS}) AS subtasks, {ATTACHMENTS} AS attachments, {RESEARCH} AS research",
    lease = Lease::COLUMNS
);
