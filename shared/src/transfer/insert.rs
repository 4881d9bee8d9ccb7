//! Writing imported tasks: one statement for each table, however many there are.

use serde_json::{Value, json};

use super::TaskRecord;
use super::destination::{Destination, as_uuid};
use super::tables::{self, Column, names_sql, values, values_sql};
use crate::catalog::prelude::*;
use crate::task_types::TaskType;
use crate::tasks::{Hold, Priority, fingerprint, lane, search};

pub(super) struct Row<'a> {
    pub record: TaskRecord,
    pub task_type: Option<&'a TaskType>,
    /// Its parent is older than this import.
    pub adopted: bool,
}

/// The row id of the first new task, once they are in.
const FIRST: &str = "((SELECT max(id) FROM tasks) - :count + 1)";

const GUARD: &str = "INSERT INTO stale SELECT 1 FROM json_each(:rows) j CROSS JOIN imported i ON i.project = :project AND i.key = j.value ->> 0";

const REMEMBER: &str = "
    INSERT INTO imported
    SELECT :project, value ->> 0, (SELECT coalesce(max(id), 0) FROM tasks) + key + 1, :will_link, value ->> 1, value ->> 2
    FROM json_each(:rows)";

const INDEX: &str =
    formatcp!("INSERT INTO task_search (rowid, text) SELECT {FIRST} + key, value FROM json_each(:rows)");

const LINK_RESEARCH: &str = formatcp!(
    "INSERT OR IGNORE INTO research_links SELECT {FIRST} + (j.value ->> 0), r.id
     FROM json_each(:rows) j CROSS JOIN research r ON r.project = :project AND r.topic = j.value ->> 1"
);

const LOG: &str = formatcp!(
    "INSERT INTO events (at, kind, actor, project, task, state, status)
     SELECT :now, 'task_created', :actor, project, id, state, status FROM tasks t
     WHERE id >= {FIRST} AND NOT EXISTS (SELECT 1 FROM events WHERE task = t.id)"
);

/// Inserting a live lease would claim its task again, so it goes in with this outcome, which is then taken off.
const STILL_RUNNING: &str = "importing";

/// What the triggers do when a task comes to run or is deleted, which they do not on insert.
const CATCH_UP: [&str; 3] = [
    formatcp!("UPDATE leases SET outcome = NULL, ended_at = NULL WHERE task >= {FIRST} AND outcome = '{STILL_RUNNING}'"),
    formatcp!("UPDATE tasks SET locks = locks WHERE id >= {FIRST} AND kind = 'running'"),
    formatcp!(
        "DELETE FROM task_tags WHERE (tag, task) IN (
           SELECT j.value, t.id FROM tasks t, json_each(t.tags) j WHERE t.id >= {FIRST} AND t.deleted_at IS NOT NULL)"
    ),
];

pub(super) fn statements(
    call: &Call,
    destination: &Destination,
    mut rows: Vec<Row>,
    will_link: bool,
) -> Result<Vec<Statement>> {
    let project = &destination.project;
    let keys: Vec<_> = rows.iter().map(|row| json!([row.record.key, row.record.hold, row.adopted])).collect();
    for Row { record, .. } in &mut rows {
        record.hold = if will_link { Some(Hold::Importing) } else { record.hold };
        for lease in record.leases.iter_mut().filter(|lease| lease.outcome.is_none()) {
            (lease.outcome, lease.ended_at) = (Some(STILL_RUNNING.to_owned()), Some(call.now()));
        }
    }
    let records = rows.iter().map(|row| serde_json::to_value(&row.record)).collect::<Result<Vec<_>, _>>()?;
    let words = rows.iter().map(|Row { record, .. }| {
        let title = record.title.as_deref().unwrap_or_default();
        search::task_text(title, record.instructions.as_deref(), record.variables.as_ref()).into()
    });
    let topics = (0..)
        .zip(&rows)
        .flat_map(|(index, row)| row.record.research.iter().map(move |topic| json!([index, topic])));
    let own = || records.iter().enumerate();
    let has_outcome =
        |(_, record): &(usize, &Value)| values(tables::OUTCOME, record).any(|value| !value.is_null());
    let each = |field: &'static str| {
        own().flat_map(move |(index, record)| {
            record[field].as_array().into_iter().flatten().map(move |item| (index, item))
        })
    };

    let steps = [
        (GUARD.to_owned(), keys.clone()),
        (REMEMBER.to_owned(), keys),
        tasks(call, destination, &rows, &records),
        (INDEX.to_owned(), words.collect()),
        (LINK_RESEARCH.to_owned(), topics.collect()),
        parts("task_texts", tables::TEXTS, own(), ("", "")),
        parts("task_outcomes", tables::OUTCOME, own().filter(has_outcome), ("", "")),
        parts("comments", tables::COMMENT, each("comments"), ("", "")),
        parts("attachments", tables::ATTACHMENT, each("attachments"), ("", "")),
        parts("questions", tables::QUESTION, each("questions"), ("", "")),
        parts(
            "leases",
            tables::LEASE,
            each("leases"),
            ("project, secret,", ":project, lower(hex(randomblob(8))),"),
        ),
        // No project has the id 0, so only callers with no limit see what such an event says.
        parts(
            "events",
            tables::EVENT,
            each("history"),
            ("project, tells_of,", ":project, iif(j.value ->> 1, 0, NULL),"),
        ),
    ];
    let base =
        call.sql("").bind(":project", project.id).bind(":count", rows.len()).bind(":will_link", will_link);
    let steps = steps.into_iter().filter(|(_, rows)| !rows.is_empty());
    let mut statements = vec![project.guard(call)];
    statements.extend(steps.map(|(text, rows)| base.with_sql(text).bind_json(":rows", &rows)));
    statements.extend(CATCH_UP.into_iter().chain([LOG]).map(|text| base.with_sql(text)));
    statements.push(
        NewEvent::new(EventKind::ProjectImported).with("tasks", rows.len()).log(call, Some(project.id)),
    );
    Ok(statements)
}

/// The columns that follow from a record come first, then the record's own.
fn tasks(call: &Call, destination: &Destination, rows: &[Row], records: &[Value]) -> (String, Vec<Value>) {
    // A task's number is its position plus this, which only grows: it keeps its own unless an earlier one is past it.
    let mut offset = 0;
    let rows = (0..).zip(rows).zip(records).map(|((position, Row { record, task_type, .. }), fields)| {
        offset = offset.max(i64::from(record.number.unwrap_or(0)) - position);
        let task_type = task_type.map(|task_type| task_type.row_id);
        let [tags, locks] =
            [&record.tags, &record.locks].map(|list| Some(list.clone()).filter(|list| !list.is_empty()));
        let assignee = record.assignee.as_deref().and_then(|name| destination.actor(name));
        let derived = [
            json!(offset),
            json!(as_uuid(&record.key)),
            json!(call.app.new_uuid()),
            json!(record.parent),
            json!(task_type),
            json!(record.priority.map(Priority::rank)),
            json!(lane(assignee, task_type, &record.batch_id, &tags, &locks)),
            json!(task_type.map(|_| fingerprint(record.instructions.as_deref(), record.variables.as_ref()))),
            json!(!record.criteria.is_empty()),
            json!(record.questions.iter().any(|question| question.answered_at.is_none())),
            json!(record.not_before.is_some_and(|time| time > call.now())),
        ];
        derived.into_iter().chain(values(tables::TASK, fields)).collect()
    });
    let text = format!(
        "INSERT INTO tasks (id, project, num, uuid, parent, task_type, priority, lane, fingerprint, has_criteria, asking, delayed, {})
         SELECT last.id + j.key + 1, :project, j.key + max(last.num + 1, j.value ->> 0),
           iif(j.value ->> 1 IS NULL OR EXISTS (SELECT 1 FROM tasks WHERE uuid = j.value ->> 1), j.value ->> 2, j.value ->> 1),
           coalesce((SELECT task FROM imported WHERE project = :project AND key = j.value ->> 3),
                    (SELECT id FROM tasks WHERE uuid = j.value ->> 3)),
           j.value ->> 4, j.value ->> 5, j.value ->> 6, j.value ->> 7, j.value ->> 8, j.value ->> 9, j.value ->> 10, {}
         FROM (SELECT (SELECT coalesce(max(id), 0) FROM tasks) AS id,
                      (SELECT coalesce(max(num), 0) FROM refs WHERE project = :project) AS num) last
         CROSS JOIN json_each(:rows) j",
        names_sql(tables::TASK),
        values_sql(tables::TASK, 11)
    );
    (text, rows.collect())
}

/// Rows that belong to the new tasks, each given with its task's position. `more` is other columns, and their SQL.
fn parts<'a>(
    table: &str,
    columns: &[Column],
    items: impl Iterator<Item = (usize, &'a Value)>,
    (more_names, more_values): (&str, &str),
) -> (String, Vec<Value>) {
    let text = format!(
        "INSERT INTO {table} (task, {more_names} {}) SELECT {FIRST} + (j.value ->> 0), {more_values} {} FROM json_each(:rows) j",
        names_sql(columns),
        values_sql(columns, 2)
    );
    let row = |(position, item): (usize, &Value)| {
        [position.into(), item["confidential"].clone()].into_iter().chain(values(columns, item)).collect()
    };
    (text, items.map(row).collect())
}
