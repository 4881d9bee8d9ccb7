//! What surrounds every page's content.

use maud::{Markup, PreEscaped, html};

use super::{Visit, sidebar, task_form};
use crate::web::Document;
use crate::web::ui::{icon, link, modal, snippet};

pub(super) struct Frame<'a> {
    pub title: &'a str,
    /// The path of the sidebar's entry that the page belongs to.
    pub place: &'a str,
    /// The project to which the page adds tasks.
    pub project: Option<&'a str>,
    pub heading: Markup,
    pub content: Markup,
}

const SHORTCUTS: [(&[&str], &str); 9] = [
    (&["c"], "New task"),
    (&["/"], "Search"),
    (&["i"], "Go to the inbox"),
    (&["j", "k", "←", "→"], "Go from task to task"),
    (&["Shift ←", "Shift →"], "Move a card to the next column"),
    (&["x"], "Select a task"),
    (&["Esc"], "Close, or clear the selection"),
    (&["Ctrl Enter"], "Submit a form"),
    (&["?"], "Show this list"),
];

impl Visit {
    /// One column of content under a title.
    pub(super) fn plain(&self, title: &str, content: Markup) -> Document {
        let heading = html! { h1.clip { (title) } };
        self.frame(Frame { title, place: self.uri.path(), project: None, heading, content: column(content) })
    }

    pub(super) fn in_project(&self, project: &str, tab: &str, content: Markup) -> Document {
        let (place, name) = (format!("/projects/{project}"), self.title_of(project));
        let views = [
            ("Board", ""),
            ("List", "/list"),
            ("Graph", "/graph"),
            ("Insights", "/insights"),
            ("Settings", "/settings"),
        ];
        let heading = html! {
            h1.clip { (name) }
            (tabs(views.map(|(view, path)| (view, format!("{place}{path}"))), tab))
        };
        self.frame(Frame {
            title: &format!("{name} · {tab}"),
            place: &place,
            project: Some(project),
            heading,
            content,
        })
    }

    pub(super) fn frame(&self, frame: Frame) -> Document {
        let events = link("/changes", [("after", self.pulse.last_event.to_string().as_str())]);
        let body = html! {
            (PreEscaped(include_str!("../../../assets/icons.svg")))
            a.skip.button href="#content" { "Skip to the content" }
            #app data-events=(events) {
                (sidebar::sidebar(self, frame.place))
                main #content {
                    header.bar {
                        button.ghost.menu type="button" popovertarget="sidebar" aria-label="Menu" {
                            (icon("menu"))
                        }
                        (frame.heading)
                        span.offline.push { "Reconnecting…" }
                        @if let Some(project) = frame.project { (task_form::quick_add(&self.call, project)) }
                    }
                    (frame.content)
                }
            }
            (sidebar::new_project_dialog(&self.call))
            (modal("secret", "Copy this now", html! {
                .stack { p.quiet { "It will not be shown again." } (snippet("")) }
            }))
            (modal("shortcuts", "Keyboard shortcuts", html! {
                dl.facts {
                    @for (keys, effect) in SHORTCUTS {
                        dt { @for key in keys { kbd { (key) } " " } }
                        dd { (effect) }
                    }
                }
            }))
            #toasts role="status" {}
        };
        Document::scripted(frame.title, body)
    }
}

/// The region takes the focus, so that a keyboard can scroll it.
pub(super) fn column(content: Markup) -> Markup {
    html! { .scroll tabindex="0" { .page { (content) } } }
}

pub(super) fn tabs<'a>(tabs: impl IntoIterator<Item = (&'a str, String)>, current: &str) -> Markup {
    html! {
        nav.tabs aria-label="Views" {
            @for (title, path) in tabs {
                a href=(path) aria-current=[(title == current).then_some("page")] { (title) }
            }
        }
    }
}
