//! The one query that gathers a brief.

use const_format::formatcp;

use super::Lease;
use crate::catalog::SCOPE;
use crate::tasks::{INSTRUCTIONS, ROW, VISIBLE_REF};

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
                 'result', {}, 'outputs', {}) AS item",
    clipped!("x.result"),
    clipped!("x.outputs")
);
const SEEN: &str = formatcp!("(:scope IS NULL OR o.project IN {SCOPE})");
const WITH_OUTCOME: &str = formatcp!("LEFT JOIN task_outcomes x ON x.task = o.id AND {SEEN}");
const ITEMS: &str = "SELECT nullif(json_group_array(json(item)), '[]') FROM";
const COMMENTS: &str = "
    SELECT json_object('by', (SELECT name FROM actors WHERE id = author), 'text', substr(body, 1, 4001)) AS item
    FROM comments WHERE task = t.id";

/// Selects a brief's row from a lease `l` and its task `t`. It needs `:new_secret`, and what [`ROW`] needs.
pub(super) const BRIEF: &str = formatcp!(
    "SELECT {ROW}, {INSTRUCTIONS}, {lease}, nullif(l.secret <> :new_secret, 0) AS resumed,
       t.locks, nullif(t.review, 'none') AS review, t.batch AS batchId, iif(t.attempts > 1, t.attempts, NULL) AS attempts,
       (SELECT criteria FROM task_texts WHERE task = t.id) AS criteria,
       (SELECT variables FROM task_texts WHERE task = t.id) AS variables,
       (SELECT instructions FROM projects WHERE id = t.project) AS projectInstructions,
       (SELECT rules FROM projects WHERE id = t.project) AS rules,
       (SELECT checkpoint FROM task_outcomes WHERE task = t.id) AS lastCheckpoint,
       (SELECT result FROM task_outcomes WHERE task = t.id) AS lastResult,
       (SELECT outputs FROM task_outcomes WHERE task = t.id) AS lastOutputs,
       ({ITEMS} (SELECT json_object('question', substr(question, 1, 4001), 'answer', substr(answer, 1, 4001),
                                    'by', (SELECT name FROM actors WHERE id = answered_by)) AS item
                 FROM questions WHERE task = t.id AND answer IS NOT NULL ORDER BY id DESC LIMIT {NOTES})) AS answers,
       ({ITEMS} ({COMMENTS} AND kind = 'feedback' ORDER BY id DESC LIMIT {NOTES})) AS feedback,
       ({ITEMS} ({COMMENTS} AND kind = 'comment' ORDER BY id DESC LIMIT {NOTES})) AS comments,
       ({ITEMS} (SELECT json_object('by', agent, 'text', substr(note, 1, 4001)) AS item FROM leases
                 WHERE task = t.id AND note IS NOT NULL AND outcome <> 'asked' ORDER BY id DESC LIMIT {NOTES})) AS errors,
       iif(t.parent IS NULL, NULL, ({ITEMS} (
         SELECT json_object('ref', {VISIBLE_REF}, 'title', o.title,
                            'instructions', (SELECT substr(instructions, 1, 12000) FROM task_texts WHERE task = o.id)) AS item
         FROM ancestry a CROSS JOIN tasks o ON o.id = a.ancestor WHERE a.task = t.id ORDER BY a.distance))) AS goals,
       ({ITEMS} (SELECT {RELATIVE}
                 FROM (SELECT t.id AS id UNION ALL SELECT ancestor FROM ancestry WHERE task = t.id) family
                 CROSS JOIN links k ON k.task = family.id AND k.kind = 'depends_on' CROSS JOIN tasks o ON o.id = k.target
                 {WITH_OUTCOME} LIMIT {ROWS})) AS dependencies,
       iif(t.subtasks IS NULL, NULL, ({ITEMS} (SELECT {RELATIVE} FROM tasks o {WITH_OUTCOME}
                                               WHERE o.parent = t.id AND o.status <> 'deleted' LIMIT {ROWS}))) AS subtasks,
       ({ITEMS} (SELECT json_object('type', kind, 'reference', reference, 'label', label) AS item
                 FROM attachments WHERE task = t.id LIMIT {NOTES})) AS attachments,
       ({ITEMS} (SELECT json_object('topic', r.topic, 'recommendation', r.notes ->> '$.recommendations[#-1].primary') AS item
                 FROM research_links k CROSS JOIN research r ON r.id = k.research
                 WHERE k.task = t.id AND (:scope IS NULL OR r.project IN {SCOPE}) LIMIT {NOTES})) AS research",
    lease = Lease::COLUMNS
);
