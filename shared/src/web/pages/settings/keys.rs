use axum::extract::Query;
use maud::{Markup, html};
use serde_json::json;

use super::{projects_field, show};
use crate::access::Role;
use crate::access::credential::Credential;
use crate::access::keys::ListKeys;
use crate::catalog::Call;
use crate::text;
use crate::web::pages::{Paging, Shown, Visit};
use crate::web::ui::{Dialog, action, label, options, section, time};

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let call = &visit.call;
    let list = call.perform::<ListKeys>(paging.arguments(json!({}))).await?;
    let content = html! {
        p.quiet { "A key lets a script or a headless agent act as its actor. Give each agent its own." }
        ul.panel.rows.roomy {
            @for key in &list.keys {
                @let rotate = action(call, "rotate_key", json!({ "keyId": key.id })).reveal("apiKey");
                @let revoke = action(call, "revoke_key", json!({ "keyId": key.id })).done("Key revoked");
                li id={ "key-" (key.id) } {
                    (summary(key))
                    (rotate.confirm("The old key will stop working. Rotate it?").button("ghost", "Rotate"))
                    (revoke.confirm("Revoke this key?").button("ghost", "Revoke"))
                }
            }
        }
        (visit.pager(list.next_cursor))
    };
    Ok(show(&visit, "Keys", section("Keys", add(call), content)))
}

fn add(call: &Call) -> Markup {
    let fields = html! {
        .fields {
            label { "Actor" input name="name" required autofocus; }
            label { "Label" input name="label" placeholder="What it is for"; }
        }
        .fields {
            label {
                "Highest role"
                select name="role" { option value="" { "The actor's own" } (options(Role::ALL, None)) }
            }
            label { "Expires" input name="expiresAt" type="date"; }
        }
        (projects_field(None))
    };
    action(call, "create_key", json!({}))
        .reveal("apiKey")
        .dialog(Dialog::new("new-key", "New key", "Create key"), fields)
}

/// Whose a key or a grant is, and its limits.
pub(super) fn summary(credential: &Credential) -> Markup {
    html! {
        .main {
            (credential.actor)
            @if let Some(purpose) = &credential.label { span.quiet { " · " (purpose) } }
            small {
                "Made " (time(credential.created_at))
                @if let Some(role) = credential.role { " · " (label(role.as_str())) }
                @if let Some(projects) = &credential.projects { " · Only " (text::list(projects)) }
                @if let Some(expiry) = credential.expires_at { " · Expires " (time(expiry)) }
            }
        }
    }
}
