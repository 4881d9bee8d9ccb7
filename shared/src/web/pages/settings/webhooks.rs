use axum::extract::Query;
use maud::{Markup, html};
use serde_json::json;

use super::show;
use crate::activity::EventKind;
use crate::text;
use crate::web::pages::{Paging, Shown, Visit};
use crate::web::ui::{Dialog, action, empty, section};
use crate::webhooks::{ListWebhooks, Webhook};

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let list = visit.call.perform::<ListWebhooks>(paging.arguments(json!({}))).await?;
    let add = action(&visit.call, "create_webhook", json!({})).reveal("secret");
    let add = add.dialog(Dialog::new("new-webhook", "New webhook", "Create webhook"), fields(None));
    let content = html! {
        p.quiet { "Each event is posted to your URL, signed, and retried for a day." }
        @if list.webhooks.is_empty() {
            .panel {
                (empty("link", "No webhooks yet", html! {
                    "Tell a chat channel or a pipeline when tasks complete or fail."
                }))
            }
        } @else {
            ul.panel.rows.roomy {
                @for webhook in &list.webhooks {
                    li id={ "webhook-" (webhook.id) } {
                        a.main href={ "/settings/webhooks/" (webhook.id) } {
                            (webhook.url)
                            small { (scope(webhook)) }
                        }
                        (state(webhook))
                    }
                }
            }
        }
        (visit.pager(list.next_cursor))
    };
    Ok(show(&visit, "Webhooks", section("Webhooks", add, content)))
}

pub(super) fn scope(webhook: &Webhook) -> String {
    let events =
        if webhook.events.is_empty() { "Every event".to_owned() } else { text::list(&webhook.events) };
    format!("{events}, in {}", webhook.project.as_deref().unwrap_or("all projects"))
}

pub(super) fn state(webhook: &Webhook) -> Markup {
    html! { @if webhook.active { span.chip.is-delivered { "Active" } } @else { span.chip { "Paused" } } }
}

pub(super) fn fields(webhook: Option<&Webhook>) -> Markup {
    let wants = |kind| webhook.is_some_and(|webhook| webhook.events.contains(kind));
    html! {
        label {
            "URL"
            input name="url" type="url" required autofocus placeholder="https://"
                value=[webhook.map(|webhook| &webhook.url)];
        }
        label {
            "Project"
            input name="projectId" placeholder="All projects"
                value=[webhook.and_then(|webhook| webhook.project.as_ref())];
        }
        fieldset {
            legend { "Events " span.quiet { "(all, if none is ticked)" } }
            .stack.choices {
                @for kind in EventKind::ALL {
                    label {
                        input type="checkbox" name="events" data-as="choices" value=(kind)
                            checked[wants(kind)];
                        (kind)
                    }
                }
            }
        }
    }
}
