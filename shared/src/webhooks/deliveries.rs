//! Inspecting deliveries, and sending one again.

use super::webhook::{self, WebhookId};
use crate::catalog::prelude::*;
use crate::macros::{row_id, word_enum};

row_id!(pub struct DeliveryId);

word_enum! {
    pub enum DeliveryStatus { Pending = "pending", Delivered = "delivered", Failed = "failed" }
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all(serialize = "camelCase"))]
pub struct Delivery {
    pub id: DeliveryId,
    /// The webhook-id header
    pub message_id: String,
    pub event: EventKind,
    pub status: DeliveryStatus,
    pub attempts: u32,
    pub queued_at: Timestamp,
    pub attempted_at: Option<Timestamp>,
    pub next_attempt_at: Option<Timestamp>,
    pub response_status: Option<u16>,
    pub error: Option<String>,
    pub payload: Option<Json>,
}

const SELECT: &str =
    "SELECT d.id, d.message AS message_id, e.kind AS event, d.status, d.attempts, d.queued_at,
      d.attempted_at, d.due_at AS next_attempt_at, d.response_status, d.error,
      iif(:payloads, d.payload, NULL) AS payload
    FROM deliveries d JOIN events e ON e.id = d.event";

/// List a webhook's deliveries of the last week, newest first.
#[derive(Deserialize, JsonSchema)]
pub struct ListDeliveries {
    /// The webhook's id
    id: WebhookId,
    status: Option<DeliveryStatus>,
    /// Include the body that each one sent
    #[serde(default)]
    payloads: bool,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryList {
    pub deliveries: Vec<Delivery>,
    pub next_cursor: Option<String>,
}

impl Operation for ListDeliveries {
    const SPEC: Spec =
        webhook::spec("list_deliveries", Effect::Read, (Method::GET, "/webhooks/{id}/deliveries"));
    type Output = DeliveryList;

    async fn run(&self, call: &Call) -> Result<DeliveryList> {
        let select = call
            .sql(formatcp!(
                "{SELECT} WHERE d.webhook = :id AND d.id < coalesce(:after, {})
                   AND (:status IS NULL OR d.status = :status)
                 ORDER BY d.id DESC LIMIT :limit OFFSET :offset",
                i64::MAX
            ))
            .bind(":id", self.id)
            .bind(":status", self.status)
            .bind(":payloads", self.payloads);
        let [webhook, rows] = call.read([self.id.select(), self.page.bind(select)?]).await?;
        self.id.found(&webhook)?;
        let mut deliveries: Vec<Delivery> = rows.all()?;
        let next_cursor = self.page.cut(&mut deliveries, |delivery| delivery.id);
        Ok(DeliveryList { deliveries, next_cursor })
    }
}

/// Send a delivery again now, with the same id and body, and a new day of retries.
#[derive(Deserialize, JsonSchema)]
pub struct ResendDelivery {
    /// The delivery's id
    id: DeliveryId,
}

#[derive(Serialize, JsonSchema)]
pub struct OneDelivery {
    delivery: Delivery,
}

impl Operation for ResendDelivery {
    const SPEC: Spec =
        webhook::spec("resend_delivery", Effect::Advance, (Method::POST, "/deliveries/{id}/resend"));
    type Output = OneDelivery;

    async fn run(&self, call: &Call) -> Result<OneDelivery> {
        let statements = [
            "UPDATE deliveries SET status = 'pending', queued_at = :now, due_at = :now WHERE id = :id",
            "UPDATE webhooks SET leased_until = 0
             WHERE lease IS NULL AND id = (SELECT webhook FROM deliveries WHERE id = :id)",
            formatcp!("{SELECT} WHERE d.id = :id"),
        ];
        let [.., found] = call
            .write(statements.map(|text| call.sql(text).bind(":id", self.id).bind(":payloads", false)))
            .await?;
        let missing =
            || format!("There is no delivery {}. list_deliveries shows those that are kept.", self.id);
        Ok(OneDelivery { delivery: found.first()?.ok_or_else(|| Code::NotFound.because(missing()))? })
    }
}
