//! Who holds a lease.

use axum::extract::Query;
use maud::{Markup, html};
use serde_json::json;

use super::{Paging, Shown, Visit};
use crate::Timestamp;
use crate::queue::{ActiveAgent, ListActiveAgents};
use crate::web::ui::{empty, icon, task_path, time, who};

pub(super) async fn page(visit: Visit, Query(paging): Query<Paging>) -> Shown {
    let list = visit.call.perform::<ListActiveAgents>(paging.arguments(json!({}))).await?;
    let content = html! {
        @if list.agents.is_empty() {
            (empty("agent", "No agent is working", html! {
                "One shows here while it holds a task. "
                a href="/connect" { "Connect an agent" }
                "."
            }))
        } @else {
            .section {
                p.quiet {
                    "An agent holds a lease on its task. If the lease runs out, the task goes back to the queue."
                }
                ul.panel.rows.roomy { @for agent in &list.agents { (row(agent, visit.call.now())) } }
                (visit.pager(list.next_cursor))
            }
        }
    };
    Ok(visit.plain("Agents", content))
}

fn row(agent: &ActiveAgent, now: Timestamp) -> Markup {
    let reviewing = agent.purpose == "review";
    html! {
        li id=(agent.task_id) {
            span.with-icon.is-review[reviewing].is-running[!reviewing] { (icon("agent")) }
            a.main href=(task_path(&agent.reference)) {
                (agent.title)
                small {
                    (who(Some(&agent.actor), Some(&agent.agent_name)))
                    @if reviewing { " began to review " } @else { " claimed " }
                    (agent.reference) " " (time(agent.started_at))
                }
            }
            @let lapsed = agent.lease_expires_at <= now;
            span.chip.is-failed[lapsed] {
                @if lapsed { "Lease ended" } @else { "Lease ends" }
                (time(agent.lease_expires_at))
            }
        }
    }
}
