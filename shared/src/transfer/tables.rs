//! Which column holds each field of a record. Export and import both get their SQL from here, so they agree.

use serde_json::Value;

use self::Form::{Actor, Count, Flag, Json, List, Plain, Time};
use crate::{Timestamp, text};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Plain,
    Flag,
    /// A number, left out when it is 0.
    Count,
    Time,
    /// A name in the record, a row id in the table.
    Actor,
    Json,
    /// A JSON array, or NULL for none.
    List,
}

/// A column, its field and its form.
pub(super) type Column = (&'static str, &'static str, Form);

pub(super) const TASK: &[Column] = &[
    ("title", "title", Plain),
    ("state", "state", Plain),
    ("kind", "kind", Plain),
    ("failed", "failed", Flag),
    ("hold", "hold", Plain),
    ("tags", "tags", List),
    ("locks", "locks", List),
    ("batch", "batchId", Plain),
    ("assignee", "assignee", Actor),
    ("depth", "depth", Count),
    ("template", "templateVersion", Plain),
    ("max_retries", "maxRetries", Plain),
    ("lease_minutes", "leaseMinutes", Plain),
    ("attempts", "attempts", Count),
    ("releases", "releases", Count),
    ("rejections", "rejections", Count),
    ("review", "review", Plain),
    ("approved", "approved", Flag),
    ("self_completed", "selfCompleted", Flag),
    ("worker", "worker", Actor),
    ("agent", "agentName", Plain),
    ("created_by", "createdBy", Actor),
    ("created_at", "createdAt", Time),
    ("updated_at", "updatedAt", Time),
    ("queued_at", "queuedAt", Time),
    ("not_before", "notBefore", Time),
    ("due_at", "dueAt", Time),
    ("started_at", "startedAt", Time),
    ("completed_at", "completedAt", Time),
    ("deleted_at", "deletedAt", Time),
];

pub(super) const TEXTS: &[Column] = &[
    ("instructions", "instructions", Plain),
    ("criteria", "criteria", List),
    ("variables", "variables", Json),
];

pub(super) const OUTCOME: &[Column] = &[
    ("result", "result", Json),
    ("outputs", "outputs", Json),
    ("error", "error", Plain),
    ("checkpoint", "checkpoint", Json),
];

pub(super) const COMMENT: &[Column] = &[
    ("kind", "kind", Plain),
    ("author", "author", Actor),
    ("agent", "agentName", Plain),
    ("body", "body", Plain),
    ("created_at", "createdAt", Time),
    ("edited_at", "editedAt", Time),
];

pub(super) const ATTACHMENT: &[Column] = &[
    ("kind", "kind", Plain),
    ("reference", "reference", Plain),
    ("label", "label", Plain),
    ("created_by", "createdBy", Actor),
    ("created_at", "createdAt", Time),
];

pub(super) const QUESTION: &[Column] = &[
    ("question", "question", Plain),
    ("options", "options", List),
    ("asked_by", "askedBy", Actor),
    ("agent", "agentName", Plain),
    ("asked_at", "askedAt", Time),
    ("answer", "answer", Plain),
    ("answered_by", "answeredBy", Actor),
    ("answered_at", "answeredAt", Time),
];

pub(super) const LEASE: &[Column] = &[
    ("actor", "actor", Actor),
    ("agent", "agentName", Plain),
    ("purpose", "purpose", Plain),
    ("from_state", "fromState", Plain),
    ("work_state", "workState", Plain),
    ("to_state", "toState", Plain),
    ("started_at", "startedAt", Time),
    ("duration", "durationMillis", Plain),
    ("expires_at", "expiresAt", Time),
    ("outcome", "outcome", Plain),
    ("ended_at", "endedAt", Time),
    ("final", "noRetry", Flag),
    ("not_before", "notBefore", Time),
    ("note", "note", Plain),
];

pub(super) const EVENT: &[Column] = &[
    ("at", "at", Time),
    ("kind", "kind", Plain),
    ("actor", "actor", Actor),
    ("agent", "agentName", Plain),
    ("state", "state", Plain),
    ("status", "status", Plain),
    ("data", "data", Json),
];

/// The arguments of a `json_object` that makes these fields from the row `alias`.
pub(super) fn fields_sql(columns: &[Column], alias: &str) -> String {
    text::list(columns.iter().map(|(column, field, form)| {
        let column = format!("{alias}.{column}");
        let value = match form {
            Plain | Time => column,
            Flag => format!("json(iif({column}, 'true', 'false'))"),
            Count => format!("nullif({column}, 0)"),
            Actor => format!("(SELECT name FROM actors WHERE id = {column})"),
            Json => format!("json({column})"),
            List => format!("json(coalesce({column}, '[]'))"),
        };
        format!("'{field}', {value}")
    }))
}

pub(super) fn names_sql(columns: &[Column]) -> String {
    text::list(columns.iter().map(|(column, ..)| column))
}

/// The values of these columns, from the array `j.value` in which [`values`] start at `first`.
pub(super) fn values_sql(columns: &[Column], first: usize) -> String {
    text::list(columns.iter().zip(first..).map(|((.., form), index)| match form {
        Actor => format!("(SELECT id FROM actors WHERE name = j.value ->> {index})"),
        _ => format!("j.value ->> {index}"),
    }))
}

/// A serialised record's fields, as they are stored.
pub(super) fn values<'a>(columns: &'a [Column], record: &'a Value) -> impl Iterator<Item = Value> + 'a {
    columns.iter().map(|(_, field, form)| match (form, &record[field]) {
        (Flag | Count, Value::Null) => 0.into(),
        (_, Value::Null) => Value::Null,
        (Time, Value::String(time)) => time.parse().ok().map(Timestamp::millis).into(),
        (Json | List, json) => json.to_string().into(),
        (_, value) => value.clone(),
    })
}
