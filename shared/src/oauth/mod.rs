//! The OAuth 2.1 authorization server, and sign-in for people.

mod page;
mod sign_in;

use axum::Router;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    sign_in::routes()
}
