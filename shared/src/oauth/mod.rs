//! The OAuth 2.1 authorization server, and sign-in for people.

mod authorize;
pub(crate) mod clients;
mod fault;
mod metadata;
mod page;
mod params;
mod redirect;
mod scope;
mod sign_in;
mod token;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

use crate::App;

/// Strangers may post here, and nothing real comes near this size.
const BODY_BYTES: usize = 64 * 1024;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/.well-known/oauth-authorization-server", get(metadata::authorization_server))
        .route("/.well-known/oauth-protected-resource", get(metadata::protected_resource))
        .route("/.well-known/oauth-protected-resource/{*path}", get(metadata::protected_resource))
        .route("/register", post(clients::register))
        .route("/authorize", get(authorize::ask).post(authorize::answer))
        .route("/token", post(token::issue))
        .route("/revoke", post(token::revoke))
        .merge(sign_in::routes())
        .layer(DefaultBodyLimit::max(BODY_BYTES))
}
