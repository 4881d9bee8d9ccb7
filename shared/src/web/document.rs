//! An HTML response: the head that every page shares, and the headers that protect it.

use axum::response::{Html, IntoResponse, Response};
use http::{StatusCode, header};
use maud::{DOCTYPE, Markup, html};

use super::assets;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'";

pub(crate) struct Document {
    title: String,
    body: Markup,
    status: StatusCode,
    policy: String,
}

impl Document {
    /// A page of the app, with its script.
    pub(super) fn scripted(title: &str, body: Markup) -> Self {
        Self::new(title, html! { (body) script type="module" src=(assets::url("app.js")) {} })
    }

    fn new(title: &str, body: Markup) -> Self {
        Self {
            title: format!("{title} · Taskyard"), body, status: StatusCode::OK, policy: POLICY.to_owned()
        }
    }

    /// One panel under its title, with no navigation and no script: for sign-in, consent and errors.
    pub fn standalone(title: &str, content: Markup) -> Self {
        Self::new(title, html! { main.standalone { (brand()) .stack { h1 { (title) } (content) } } })
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Lets a form's answer redirect anywhere. Chrome holds every later hop to `form-action` too, and a
    /// client's callback may hop on to a scheme of its own.
    pub fn leaves_site(self) -> Self {
        Self { policy: self.policy.replace("; form-action 'self'", ""), ..self }
    }
}

pub(super) fn brand() -> Markup {
    html! { .brand { img src=(assets::url("icon.svg")) alt="" width="22" height="22"; "Taskyard" } }
}

impl IntoResponse for Document {
    fn into_response(self) -> Response {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    link rel="icon" href=(assets::url("icon.svg"));
                    link rel="stylesheet" href=(assets::url("app.css"));
                }
                body { (self.body) }
            }
        };
        let headers = [
            (header::CONTENT_SECURITY_POLICY, self.policy.as_str()),
            (header::CACHE_CONTROL, "no-store"),
            // Under `no-referrer`, our own forms would post with `Origin: null`.
            (header::REFERRER_POLICY, "same-origin"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::X_FRAME_OPTIONS, "DENY"),
        ];
        (self.status, headers, Html(page.into_string())).into_response()
    }
}
