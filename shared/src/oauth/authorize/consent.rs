//! The consent page.

use http::request::Parts;
use maud::{Markup, html};
use url::Url;

use super::approve::agent_name;
use super::request::{Ask, Callback};
use crate::access::{Caller, Role, returning};
use crate::oauth::clients::Source;
use crate::oauth::redirect;
use crate::web::Document;

pub fn page(callback: &Callback, ask: &Ask, person: &Caller, request: &Parts, form_token: &str) -> Document {
    let client = &callback.client;
    let here = request.uri.path_and_query().map_or("/", |here| here.as_str());
    let content = html! {
        dl.facts {
            dt { "Works as" } dd { code { (agent_name(person, client)) } }
            dt { "Returns to" } dd { strong { (destination(&callback.url)) } }
            @if let (Source::Document, Ok(document)) = (client.source, Url::parse(&client.client_id)) {
                dt { "Published by" } dd { (document.host_str().unwrap_or_default()) }
            }
        }
        @if let Some(warning) = warning(callback) {
            p.notice.warning { (warning) " Approve only if you started this yourself." }
        }
        form.stack method="post" action=(here) {
            input type="hidden" name="csrf_token" value=(form_token);
            (roles(ask, person))
            (projects(person))
            .row.end {
                button name="decision" value="deny" { "Deny" }
                button.primary name="decision" value="approve" { "Approve" }
            }
        }
        hr;
        form.row method="post" action=(returning("/sign-out", here)) {
            span.quiet { "Signed in as " strong { (person.name) } }
            button.push { "Sign out" }
        }
    };
    Document::standalone(&format!("Connect {}?", client.name), content).leaves_site()
}

fn destination(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    match url.scheme() {
        "http" | "https" => host.to_owned(),
        scheme => format!("{scheme}://{host}"),
    }
}

fn warning(callback: &Callback) -> Option<&'static str> {
    if redirect::is_loopback(&callback.url) || callback.url.scheme() != "https" {
        Some("Any program on your computer can use this name.")
    } else {
        (callback.client.source == Source::Dynamic).then_some("The app chose this name itself.")
    }
}

fn roles(ask: &Ask, person: &Caller) -> Markup {
    // A person must pick `admin` on purpose, whatever the app asks for.
    let suggested = ask.role.unwrap_or(Role::Member).min(Role::Member).min(person.role);
    html! {
        fieldset {
            legend { "Role" }
            @for role in Role::ALL.iter().copied().filter(|role| *role <= person.role) {
                @let (title, meaning) = describe(role);
                label {
                    input type="radio" name="role" value=(role) checked[role == suggested];
                    span { (title) " " span.quiet { (meaning) } }
                }
            }
        }
    }
}

fn describe(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::ReadOnly => ("Read only", "sees tasks and boards"),
        Role::Worker => ("Worker", "also claims and finishes tasks"),
        Role::Member => ("Member", "also plans and edits"),
        Role::Admin => ("Admin", "also manages keys and webhooks"),
    }
}

fn projects(person: &Caller) -> Markup {
    let mut names: Vec<_> = person.directory.iter().map(|project| &project.name).collect();
    names.sort_by_key(|name| name.to_lowercase());
    html! {
        @if !names.is_empty() {
            fieldset {
                legend { "Limit to projects" }
                .choices {
                    @for name in names {
                        label { input type="checkbox" name="project" value=(name); (name) }
                    }
                }
                small.quiet { "With none ticked, it reaches every project that you do." }
            }
        }
    }
}
