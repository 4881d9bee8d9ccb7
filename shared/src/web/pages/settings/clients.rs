use axum::extract::Query;
use maud::html;
use serde_json::json;

use super::{keys, show};
use crate::access::grants::ListGrants;
use crate::web::pages::{Paging, Shown, Visit};
use crate::web::ui::{action, empty, section};

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let list = visit.call.perform::<ListGrants>(paging.arguments(json!({}))).await?;
    let content = html! {
        p.quiet {
            "The apps that were approved in a browser. Each acts as an agent of the person who approved it."
        }
        @if list.grants.is_empty() {
            .panel {
                (empty("plug", "No client is connected", html! {
                    a href="/connect" { "Connect an agent" }
                    " and it will be listed here."
                }))
            }
        } @else {
            ul.panel.rows.roomy {
                @for grant in &list.grants {
                    @let revoke = action(&visit.call, "revoke_grant", json!({ "grantId": grant.id }));
                    li id={ "grant-" (grant.id) } {
                        (keys::summary(grant))
                        (revoke.confirm("Disconnect this client?").button("ghost", "Disconnect"))
                    }
                }
            }
        }
        (visit.pager(list.next_cursor))
    };
    Ok(show(&visit, "Connected clients", section("Connected clients", html! {}, content)))
}
