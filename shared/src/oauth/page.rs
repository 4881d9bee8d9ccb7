//! What the pages for people share.

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::Error;
use crate::web::Document;

/// An error as a page, for a handler that a browser calls.
pub struct Problem(pub Error);

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content = html! {
            (alert(&self.0))
            p.quiet { "No access was given. Go back to where you came from, and start again." }
        };
        Document::standalone("That did not work", content).status(self.0.code.status()).into_response()
    }
}

pub fn alert(error: &Error) -> Markup {
    html! { p.notice.error role="alert" { (error.message) } }
}
