use maud::html;

use super::Next;
use super::upstream::Provider;
use crate::access::{Caller, returning};
use crate::oauth::page::alert;
use crate::web::Document;
use crate::{App, Error};

pub(super) fn sign_in(app: &App, next: &Next, error: Option<&Error>) -> Document {
    let providers: Vec<_> =
        Provider::ALL.iter().filter_map(|each| Some((each, each.settings(app)?))).collect();
    let content = html! {
        @if next.0.starts_with("/authorize?") {
            p.quiet { "An app wants to connect. Sign in, and then choose what it may do." }
        }
        @if let Some(error) = error { (alert(error)) }
        @for (provider, settings) in &providers {
            a.button href=(returning(&format!("/sign-in/{provider}"), &next.0)) {
                "Continue with " (provider.title(settings))
            }
        }
        @if !providers.is_empty() { hr; }
        form.stack method="post" action="/sign-in" {
            input type="hidden" name="next" value=(next.0);
            label {
                "Your key or sign-in link"
                input type="password" name="key" required autocomplete="current-password"
                    autofocus[providers.is_empty()];
                small { "Have neither? An admin can make you a link." }
            }
            button.primary { "Sign in" }
        }
    };
    let page = Document::standalone("Sign in", content);
    match error {
        Some(error) => page.status(error.code.status()),
        None => page,
    }
}

pub(super) fn welcome(person: &Caller, link: &str) -> Document {
    let content = html! {
        p { "This link signs you in as " strong { (person.name) } ". It works once." }
        form.stack method="post" action="/sign-in" {
            input type="hidden" name="link" value=(link);
            button.primary autofocus { "Continue as " (person.name) }
        }
    };
    Document::standalone("Welcome", content)
}
