use maud::{Markup, html};
use serde_json::json;

use super::Visit;
use crate::catalog::Call;
use crate::web::document::brand;
use crate::web::ui::{action, avatar, icon, modal, opener, route};

pub(super) fn sidebar(visit: &Visit, place: &str) -> Markup {
    let caller = &visit.call.caller;
    let entry = |symbol: &str, title: &str, path: &str, key: Option<&str>, count: u64| {
        html! {
            a href=(path) aria-current=[(path == place).then_some("page")] data-key=[key] {
                (icon(symbol)) span.clip { (title) } @if count > 0 { span.count.push { (count) } }
            }
        }
    };
    html! {
        nav.sidebar #sidebar popover aria-label="Main" {
            (brand())
            (entry("inbox", "Inbox", "/inbox", Some("i"), visit.pulse.inbox_size))
            (entry("agent", "Agents", "/agents", None, 0))
            (entry("search", "Search", "/search", Some("/"), 0))
            .group {
                a href="/projects" { "Projects" }
                (new_project_button(visit, "ghost", html! { (icon("plus")) span.unseen { "New project" } }))
            }
            @for project in &visit.projects {
                (entry("board", visit.title_of(&project.name), &format!("/projects/{}", project.name), None, 0))
            }
            .gap {}
            (entry("plug", "Connect an agent", "/connect", None, 0))
            (entry("settings", "Settings", "/settings", None, 0))
            .account {
                (avatar(&caller.name))
                span.clip { (caller.name) }
                button.ghost.push.wide-only type="button" command="show-modal" commandfor="shortcuts"
                    data-key="?" aria-label="Keyboard shortcuts" {
                    "?"
                }
                @if !visit.call.app.settings.access.no_auth {
                    form method="post" action="/sign-out" { button.ghost { "Sign out" } }
                }
            }
        }
    }
}

pub(super) fn new_project_button(visit: &Visit, class: &str, content: Markup) -> Markup {
    html! { @if route(&visit.call, "create_project").is_some() { (opener("new-project", class, content)) } }
}

/// It stands outside the sidebar, which a phone hides.
pub(super) fn new_project_dialog(call: &Call) -> Markup {
    let fields = html! {
        label {
            "Name"
            input name="name" required autofocus placeholder="platform";
            small { "Letters, digits, - and _. Its tasks will be platform/1, platform/2 and so on." }
        }
        label { "Title" input name="title" placeholder="Optional"; }
        .row.end { button.primary { "Create project" } }
    };
    modal(
        "new-project",
        "New project",
        action(call, "create_project", json!({})).then("/projects/{name}").form(fields),
    )
}
