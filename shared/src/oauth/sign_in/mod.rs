//! Signing people in: by one-time link, by their own key, or through an upstream provider.

mod github;
mod oidc;
mod page;
mod upstream;

use axum::extract::{Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Form, Router};
use http::header;
use http::request::Parts;
use serde::Deserialize;

use super::page::Problem;
use crate::access::secret::Purpose;
use crate::access::{self, cookies, sessions};
use crate::{App, Code, Result, Site, site};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/sign-in", get(show).post(submit))
        .route("/sign-in/{provider}", get(upstream::leave))
        .route("/sign-in/{provider}/callback", get(upstream::come_back))
        .route("/sign-out", post(sign_out))
}

#[derive(Deserialize)]
struct SignIn {
    #[serde(default)]
    next: Next,
    link: Option<String>,
    #[serde(default)]
    key: String,
}

/// Opening a link spends nothing, since chat apps and mail scanners open every link they see.
async fn show(
    State(app): State<App>,
    Query(given): Query<SignIn>,
    request: Parts,
) -> Result<Response, Problem> {
    if let Some(link) = &given.link {
        return Ok(match sessions::holder(&app, link, Purpose::Link).await {
            Ok(person) => page::welcome(&person, link).into_response(),
            Err(error) => page::sign_in(&app, &given.next, Some(&error)).into_response(),
        });
    }
    Ok(match sessions::person(&app, &request).await? {
        Some(_) => Redirect::to(&given.next.0).into_response(),
        None => page::sign_in(&app, &given.next, None).into_response(),
    })
}

async fn submit(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    request: Parts,
    Form(given): Form<SignIn>,
) -> Response {
    let pasted_link = given.key.split_once("/sign-in?link=").map(|(_, link)| link);
    let session = match given.link.as_deref().or(pasted_link) {
        // Else another site could sign a visitor in to its own account.
        _ if request.headers.contains_key(header::ORIGIN) && !site::is_own_origin(&request) => {
            Err(Code::PermissionDenied.because("Sign in from this page, not from another site."))
        }
        Some(link) => sessions::start_with_link(&app, link.trim()).await,
        None => sessions::start_with_key(&app, given.key.trim()).await,
    };
    conclude(&app, &site, &given.next, session)
}

fn conclude(app: &App, site: &Site, next: &Next, session: Result<String>) -> Response {
    match session {
        Ok(secret) => ([cookies::SESSION.set(site, &secret)], Redirect::to(&next.0)).into_response(),
        Err(error) => page::sign_in(app, next, Some(&error)).into_response(),
    }
}

async fn sign_out(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    Query(given): Query<SignIn>,
    request: Parts,
) -> Result<Response, Problem> {
    match access::authenticate(&app, &request).await {
        Ok(person) => sessions::end(&app, &person).await?,
        Err(error) if error.code == Code::Unauthenticated => {}
        Err(error) => return Err(error.into()),
    }
    Ok(([cookies::SESSION.clear(&site)], Redirect::to(&access::returning("/sign-in", &given.next.0)))
        .into_response())
}

/// Where to go after signing in: a path on this server, never another site.
#[derive(Deserialize)]
#[serde(from = "String")]
struct Next(String);

impl Default for Next {
    fn default() -> Self {
        Self("/".to_owned())
    }
}

impl From<String> for Next {
    /// Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks to get there.
    fn from(path: String) -> Self {
        let local = path.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
        if local && path.bytes().all(|byte| byte.is_ascii_graphic()) { Self(path) } else { Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn next_never_leaves_the_site(path in "/?[/\\\\\t\n a.:@?#]{0,8}") {
            let site = url::Url::parse("https://tasks.example/sign-in").unwrap();
            assert_eq!(site.join(&Next::from(path).0).unwrap().origin(), site.origin());
        }
    }
}
