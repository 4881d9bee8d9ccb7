//! One webhook, and what was sent to it.

use axum::extract::{Path, Query};
use futures::try_join;
use maud::{Markup, html};
use serde_json::json;

use super::{show, webhooks};
use crate::catalog::Call;
use crate::web::pages::{Paging, Shown, Visit};
use crate::web::ui::{self, Dialog, action, empty, label, section, time};
use crate::webhooks::{Delivery, GetWebhook, ListDeliveries};

pub(super) async fn page(visit: Visit, Path(id): Path<String>, Query(paging): Query<Paging>) -> Shown {
    let (call, this) = (&visit.call, json!({ "id": id }));
    let (found, list) = try_join!(
        call.perform::<GetWebhook>(this.clone()),
        call.perform::<ListDeliveries>(paging.arguments(json!({ "id": id, "payloads": true, "limit": 25 }))),
    )?;
    let webhook = &found.webhook;
    let edit = Dialog::new("edit-webhook", "Edit webhook", "Save").opened_by("", html! { "Edit" });
    let toggle = action(call, "update_webhook", json!({ "id": id, "active": !webhook.active }));
    let delete =
        action(call, "delete_webhook", this.clone()).confirm("Delete this webhook and its deliveries?");
    let about = html! {
        p.quiet { (webhooks::scope(webhook)) }
        pre { (webhook.url) }
        .row {
            (action(call, "update_webhook", this).edits().dialog(edit, webhooks::fields(Some(webhook))))
            (toggle.button("", if webhook.active { "Pause" } else { "Resume" }))
            (delete.then("/settings/webhooks").button("danger", "Delete"))
        }
    };
    let deliveries = html! {
        @if list.deliveries.is_empty() {
            .panel {
                (empty("link", "Nothing sent yet", html! { "The deliveries of the last week show here." }))
            }
        } @else {
            .panel.folds data-poll { @for delivery in &list.deliveries { (fold(call, delivery)) } }
        }
        (visit.pager(list.next_cursor))
    };
    let content = html! {
        (section("Webhook", webhooks::state(webhook), about)) (section("Deliveries", html! {}, deliveries))
    };
    Ok(show(&visit, "Webhooks", content))
}

fn fold(call: &Call, delivery: &Delivery) -> Markup {
    let resend = action(call, "resend_delivery", json!({ "id": delivery.id })).done("Sending again");
    html! {
        details id={ "delivery-" (delivery.id) } {
            summary {
                span.row.beside-marker {
                    (delivery.event)
                    span class={ "chip is-" (delivery.status) } { (label(delivery.status.as_str())) }
                    span.count.push { (time(delivery.queued_at)) }
                }
            }
            .stack {
                dl.facts {
                    dt { "Message" } dd { code { (delivery.message_id) } }
                    dt { "Attempts" } dd {
                        (delivery.attempts)
                        @if let Some(next) = delivery.next_attempt_at { ", the next " (time(next)) }
                    }
                    @if let Some(error) = &delivery.error { dt { "Error" } dd.is-failed { (error) } }
                    @else if let Some(status) = delivery.response_status { dt { "Response" } dd { (status) } }
                }
                @if let Some(payload) = &delivery.payload { (ui::value(&payload.0)) }
                (resend.button("", "Send again"))
            }
        }
    }
}
