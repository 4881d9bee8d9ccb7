//! The OAuth 2.1 authorization server, and sign-in for people.

use axum::Router;

use crate::App;

pub(crate) fn routes() -> Router<App> {
    Router::new()
}
