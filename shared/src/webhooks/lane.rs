//! Sending to one webhook, under a lease that keeps other hosts out meanwhile.

use std::time::Duration;

use const_format::formatcp;
use futures::future::join_all;
use http::StatusCode;
use serde_json::json;

use super::payload::Payload;
use super::send::{self, Attempt, Due, Receiver};
use super::webhook::WebhookId;
use crate::db::{Mode, Statement, Value, sql};
use crate::time::minutes;
use crate::{App, Result, Timestamp};

/// Attempts in flight at once.
const WIDTH: usize = 8;
/// Taking work, one attempt, and storing its outcome.
pub(super) const LEAST_REQUESTS: usize = 3;
const LEASE: Duration = send::TIMEOUT.saturating_add(Duration::from_secs(5));
/// After a full round of failures, so that a dead receiver's backlog costs next to nothing.
const PAUSE: Duration = Duration::from_secs(30);
const KEPT_FOR: Duration = minutes(7 * 24 * 60);
/// Events turned into deliveries in one write, which bounds how long it holds the database.
const WINDOW: u32 = 1000;

const HAS_WORK: &str = "(cursor < (SELECT max(id) FROM events)
    OR EXISTS (SELECT 1 FROM deliveries WHERE webhook = webhooks.id AND due_at <= :now))";

const IS_FORGOTTEN: &str = "due_at IS NULL AND attempted_at < :forgotten";

/// An idle or paused webhook gets a turn too, when its oldest delivery has been kept long enough.
const READY: &str = formatcp!(
    "SELECT id FROM webhooks
     WHERE leased_until <= :now AND (active AND {HAS_WORK}
       OR (SELECT {IS_FORGOTTEN} FROM deliveries WHERE webhook = webhooks.id ORDER BY id LIMIT 1))
     ORDER BY leased_until"
);

const HELD: &str = "(SELECT id FROM webhooks WHERE id = :webhook AND lease = :lease AND active)";
const DUE: &str =
    formatcp!("FROM deliveries WHERE webhook = {HELD} AND due_at <= :now ORDER BY due_at, id LIMIT :width");

/// The lease is let go in the transaction that finds no work, so no event slips between the two.
const TAKE: [&str; 5] = [
    "UPDATE webhooks SET lease = :lease, leased_until = :until
     WHERE id = :webhook AND active AND (lease = :lease OR leased_until <= :now)",
    formatcp!(
        "INSERT INTO deliveries (webhook, event, message, queued_at, due_at)
         SELECT w.id, e.id, 'msg_' || lower(hex(randomblob(16))), :now, :now
         FROM webhooks w JOIN events e ON e.id > w.cursor AND e.id <= w.cursor + {WINDOW}
         WHERE w.id = {HELD} AND (w.project IS NULL OR w.project = +e.project)
           AND (w.events IS NULL OR e.kind IN (SELECT value FROM json_each(w.events)))
         ORDER BY e.id"
    ),
    formatcp!(
        "UPDATE webhooks SET cursor = min(cursor + {WINDOW}, (SELECT max(id) FROM events)) WHERE id = {HELD}"
    ),
    formatcp!(
        "DELETE FROM deliveries WHERE {IS_FORGOTTEN}
           AND id IN (SELECT id FROM deliveries WHERE webhook = :webhook ORDER BY id LIMIT 4 * {WIDTH})"
    ),
    formatcp!("UPDATE webhooks SET lease = NULL, leased_until = :now WHERE id = {HELD} AND NOT {HAS_WORK}"),
];

/// The webhooks that have work and that no host is sending to, the longest unserved first.
pub(super) fn ready(now: Timestamp) -> Statement {
    sql_at(now, READY)
}

fn sql_at(now: Timestamp, text: &'static str) -> Statement {
    sql(text).bind(":now", now).bind(":until", now + LEASE).bind(":forgotten", now - KEPT_FOR)
}

pub(super) struct Lane<'a> {
    app: &'a App,
    webhook: WebhookId,
    lease: String,
    /// One time for a whole batch, or its statements could disagree on which deliveries are due.
    now: Timestamp,
    /// Outcomes ride with the next write. If that never comes, their deliveries are sent again.
    unsaved: Vec<Statement>,
}

impl<'a> Lane<'a> {
    pub fn new(app: &'a App, webhook: WebhookId) -> Self {
        Self { app, webhook, lease: app.new_uuid(), now: app.now(), unsaved: Vec::new() }
    }

    /// Sends until nothing is due, or until it has made `requests` or taken `time`.
    pub async fn drain(mut self, requests: usize, time: Duration) {
        if let Err(error) = self.send_rounds(requests, time).await {
            tracing::warn!(%error, webhook = %self.webhook, "a webhook is delayed");
        }
    }

    async fn send_rounds(&mut self, mut requests: usize, time: Duration) -> Result<()> {
        let started = self.app.now();
        while requests >= LEAST_REQUESTS && self.app.now().since(started) < time {
            let Some((receiver, due)) = self.take(WIDTH.min(requests - 2)).await? else { return Ok(()) };
            requests -= 1 + due.len();
            let attempts =
                due.into_iter().map(|(delivery, payload)| receiver.attempt(self.app, delivery, payload));
            let attempts = join_all(attempts).await;
            let gone = attempts.iter().any(|attempt| attempt.response == Some(StatusCode::GONE));
            let down = attempts.len() == WIDTH && !attempts.iter().any(Attempt::succeeded);
            self.unsaved.extend(attempts.into_iter().map(|attempt| attempt.record));
            if gone {
                self.unsaved.push(self.sql(formatcp!("UPDATE webhooks SET active = 0 WHERE id = {HELD}")));
            }
            if gone || down {
                return self.release(PAUSE).await;
            }
        }
        self.release(Duration::ZERO).await
    }

    /// The next deliveries with their bodies, or `None` when the lease is no longer ours.
    async fn take(&mut self, width: usize) -> Result<Option<(Receiver, Vec<(Due, String)>)>> {
        self.now = self.app.now();
        let events = self.sql(formatcp!("SELECT event {DUE}")).bind(":scope", Value::Null);
        let reads = [
            self.sql(formatcp!("SELECT url, secret FROM webhooks WHERE id = {HELD}")),
            self.sql(formatcp!("SELECT id, event, message, attempts, queued_at, payload {DUE}")),
            Payload::select_events(&events),
            Payload::select_tasks(&events),
        ];
        let mut statements = std::mem::take(&mut self.unsaved);
        statements.extend(TAKE.map(|text| self.sql(text)));
        statements.extend(reads.map(|statement| statement.bind(":width", width)));
        let results = self.app.run(Mode::Write, statements).await?;
        let [.., receiver, due, events, tasks] = results.as_slice() else { return Ok(None) };
        let Some(receiver) = receiver.first()? else { return Ok(None) };
        let payloads: Vec<_> = Payload::join(events.all()?, tasks)?.collect();
        let with_body = |mut due: Due| {
            let payload = due.payload.take().or_else(|| {
                payloads
                    .iter()
                    .find(|payload| payload.id == due.event)
                    .map(|payload| json!(payload).to_string())
            });
            (due, payload.unwrap_or_default())
        };
        Ok(Some((receiver, due.all()?.into_iter().map(with_body).collect())))
    }

    async fn release(&mut self, pause: Duration) -> Result<()> {
        let release = self.sql(
            "UPDATE webhooks SET lease = NULL, leased_until = :until WHERE id = :webhook AND lease = :lease",
        );
        self.unsaved.push(release.bind(":until", self.app.now() + pause));
        self.app.run(Mode::Write, std::mem::take(&mut self.unsaved)).await.map(drop)
    }

    fn sql(&self, text: &'static str) -> Statement {
        sql_at(self.now, text).bind(":webhook", self.webhook).bind(":lease", &self.lease)
    }
}
