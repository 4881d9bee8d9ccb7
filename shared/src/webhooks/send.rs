//! One attempt at one delivery, and when the next is due.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, StatusCode, header};
use serde::Deserialize;

use super::deliveries::{DeliveryId, DeliveryStatus};
use super::signature::Secret;
use super::webhook::PRIVATE_ADDRESS;
use crate::activity::EventId;
use crate::db::{Statement, sql};
use crate::ports::{HttpError, HttpRules};
use crate::time::minutes;
use crate::{App, Error, Result, Timestamp, text};

pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
const RETRIED_FOR: Duration = minutes(24 * 60);

#[derive(Deserialize)]
pub(super) struct Receiver {
    url: String,
    secret: String,
}

#[derive(Deserialize)]
pub(super) struct Due {
    id: DeliveryId,
    pub event: EventId,
    message: String,
    attempts: u32,
    queued_at: Timestamp,
    /// What an earlier attempt sent.
    pub payload: Option<String>,
}

pub(super) struct Attempt {
    pub response: Option<StatusCode>,
    /// The statement that stores how it went.
    pub record: Statement,
}

impl Attempt {
    pub fn succeeded(&self) -> bool {
        self.response.is_some_and(|status| status.is_success())
    }
}

impl Receiver {
    pub async fn attempt(&self, app: &App, delivery: Due, payload: String) -> Attempt {
        let (response, error) = match self.post(app, &delivery.message, &payload).await {
            Ok(response) => (Some(response.status()), complaint(&response)),
            Err(error) => (None, Some(error.to_string())),
        };
        let (now, [chance]) = (app.now(), app.random());
        let (status, due_at) = match error {
            None => (DeliveryStatus::Delivered, None),
            Some(_) if now.since(delivery.queued_at) >= RETRIED_FOR => (DeliveryStatus::Failed, None),
            Some(_) => (DeliveryStatus::Pending, Some(now + back_off(delivery.attempts, chance))),
        };
        let record = sql("UPDATE deliveries SET status = :status, attempts = attempts + 1, due_at = :due_at,
                            attempted_at = :now, response_status = :response, error = :error, payload = :payload
                          WHERE id = :id")
        .bind(":id", delivery.id)
        .bind(":status", status)
        .bind(":due_at", due_at)
        .bind(":now", now)
        .bind(":response", response.map(|status| u32::from(status.as_u16())))
        .bind(":error", error)
        .bind(":payload", payload);
        Attempt { response, record }
    }

    async fn post(&self, app: &App, message: &str, payload: &str) -> Result<http::Response<Bytes>> {
        let seconds = app.now().millis() / 1000;
        let request = Request::post(&self.url)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, concat!("Taskyard/", env!("CARGO_PKG_VERSION")))
            .header("webhook-id", message)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", self.secret.parse::<Secret>()?.sign(message, seconds, payload)?)
            .body(Bytes::from(payload.to_owned()))
            .map_err(|cause| Error::invalid(format!("The URL cannot be used: {cause}.")))?;
        let public_only = !app.settings.allow_private_webhooks;
        let rules = HttpRules { timeout: TIMEOUT, max_response_bytes: 1 << 20, public_only };
        app.ports.http.send(request, rules).await.map_err(|cause| match cause {
            HttpError::NotPublic => Error::invalid(PRIVATE_ADDRESS),
            cause => Error::invalid(format!("The request failed: {cause}.")),
        })
    }
}

fn complaint(response: &http::Response<Bytes>) -> Option<String> {
    let status = response.status();
    if status.is_redirection() {
        return Some(format!("{status}: redirects are not followed. Give the webhook the final URL."));
    }
    let body = String::from_utf8_lossy(response.body());
    let said = text::excerpt(body.trim(), 200).replace(char::is_control, " ");
    (!status.is_success())
        .then(|| if said.is_empty() { status.to_string() } else { format!("{status}: {said}") })
}

/// Five seconds, tripling up to four hours, plus up to a quarter by `chance` so that retries spread out.
fn back_off(earlier_attempts: u32, chance: u8) -> Duration {
    let wait = (Duration::from_secs(5) * 3_u32.pow(earlier_attempts.min(8))).min(minutes(4 * 60));
    wait + wait * u32::from(chance) / 1024
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_day_of_retries_is_a_dozen_or_so_attempts(chances: [u8; 16]) {
            let waits = (0..).zip(chances).map(|(attempt, chance)| back_off(attempt, chance));
            let elapsed = waits.scan(Duration::ZERO, |total, wait| {
                *total += wait;
                Some(*total)
            });
            let within_the_day = elapsed.take_while(|total| *total < RETRIED_FOR).count();
            prop_assert!((11..=13).contains(&within_the_day), "{within_the_day}");
        }
    }
}
