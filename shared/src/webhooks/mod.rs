//! Webhooks, delivered from the event log.

mod create;
mod delete;
mod deliveries;
mod lane;
mod list;
mod payload;
mod pump;
mod send;
mod signature;
mod update;
mod webhook;

pub(crate) use deliveries::{Delivery, ListDeliveries};
pub(crate) use list::{GetWebhook, ListWebhooks};
pub(crate) use payload::Payload;
pub(crate) use pump::Memory;
pub(crate) use webhook::Webhook;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 7] = [
    Entry::of::<ListWebhooks>(),
    Entry::of::<GetWebhook>(),
    Entry::of::<create::CreateWebhook>(),
    Entry::of::<update::UpdateWebhook>(),
    Entry::of::<delete::DeleteWebhook>(),
    Entry::of::<ListDeliveries>(),
    Entry::of::<deliveries::ResendDelivery>(),
];
