//! Forms that call an operation. `assets/js/forms.js` submits them to its REST route.

use maud::{Markup, html};
use serde_json::Value;

use super::{icon, label};
use crate::catalog::{self, Call};
use crate::web::rest;

/// A form in the making. It renders as nothing for a caller who may not call its operation.
#[derive(Default)]
pub struct Action {
    route: Option<String>,
    arguments: Value,
    class: &'static str,
    edits: bool,
    instant: bool,
    confirm: Option<String>,
    done: Option<&'static str>,
    reveal: Option<&'static str>,
    then: Option<String>,
}

/// The method and path of an operation, if the caller may call it.
pub fn route(call: &Call, operation: &str) -> Option<String> {
    let spec = &catalog::find(operation)?.spec;
    call.caller.permit(spec).ok().map(|()| format!("{} {}", spec.route.0, rest::path(spec)))
}

pub fn action(call: &Call, operation: &str, arguments: Value) -> Action {
    Action { route: route(call, operation), arguments, class: "stack", ..Action::default() }
}

impl Action {
    pub fn in_a_row(self) -> Self {
        Self { class: "row", ..self }
    }

    /// Sends only the fields that were changed, and clears those that were emptied.
    pub fn edits(self) -> Self {
        Self { edits: true, ..self }
    }

    /// Submits as soon as a field changes.
    pub fn instant(self) -> Self {
        Self { instant: true, ..self }
    }

    pub fn confirm(self, question: impl Into<String>) -> Self {
        Self { confirm: Some(question.into()), ..self }
    }

    /// Says this afterwards. A `{key}` in it stands for that key of the answer.
    pub fn done(self, message: &'static str) -> Self {
        Self { done: Some(message), ..self }
    }

    /// Shows this key of the answer, which holds a secret.
    pub fn reveal(self, key: &'static str) -> Self {
        Self { reveal: Some(key), ..self }
    }

    /// Goes to `path` afterwards. A `{name}` in it stands for that field's value.
    pub fn then(self, path: impl Into<String>) -> Self {
        Self { then: Some(path.into()), ..self }
    }

    pub fn form(self, fields: Markup) -> Markup {
        html! {
            @if let Some(route) = self.route {
                form class=(self.class) method="post" autocomplete="off" data-route=(route)
                    data-arguments=(self.arguments)
                    data-edits[self.edits] data-instant[self.instant] data-confirm=[self.confirm]
                    data-done=[self.done] data-reveal=[self.reveal] data-then=[self.then] { (fields) }
            }
        }
    }

    pub fn button(self, class: &str, text: &str) -> Markup {
        self.in_a_row().form(html! { button class=(class) { (text) } })
    }

    /// A button that opens the form in a dialog.
    pub fn dialog(self, dialog: Dialog, fields: Markup) -> Markup {
        let permitted = self.route.is_some();
        let form = self.form(html! { (fields) .row.end { button.primary { (dialog.submit) } } });
        html! { @if permitted { (dialog.opener) (modal(dialog.id, dialog.title, form)) } }
    }
}

pub struct Dialog<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub submit: &'a str,
    pub opener: Markup,
}

impl<'a> Dialog<'a> {
    pub fn new(id: &'a str, title: &'a str, submit: &'a str) -> Self {
        Self { id, title, submit, opener: opener(id, "push", html! { (title) }) }
    }

    pub fn opened_by(self, class: &str, content: Markup) -> Self {
        Self { opener: opener(self.id, class, content), ..self }
    }
}

pub fn opener(dialog: &str, class: &str, content: Markup) -> Markup {
    html! { button type="button" class=(class) command="show-modal" commandfor=(dialog) { (content) } }
}

pub fn modal(id: &str, title: &str, content: Markup) -> Markup {
    html! {
        dialog id=(id) aria-label=(title) closedby="any" {
            header {
                h2 { (title) }
                button.ghost type="button" command="close" commandfor=(id) aria-label="Close" {
                    (icon("close"))
                }
            }
            (content)
        }
    }
}

/// The options of a `select`, each under its readable name.
pub fn options<T: PartialEq + ToString>(values: impl IntoIterator<Item = T>, chosen: Option<T>) -> Markup {
    html! {
        @for value in values {
            @let text = value.to_string();
            option value=(text) selected[chosen.as_ref() == Some(&value)] { (label(&text)) }
        }
    }
}
