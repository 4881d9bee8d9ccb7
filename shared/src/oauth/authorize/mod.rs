//! The authorization endpoint: ask the person, then send the client its answer.

mod approve;
mod consent;
mod request;

use axum::Extension;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::request::Parts;
use request::{Ask, Callback};

use super::fault::Reason;
use super::page::Problem;
use super::params::Params;
use crate::access::secret::{hash, same};
use crate::access::{self, cookies, sessions};
use crate::catalog::Call;
use crate::{App, Code, Error, Site};

pub async fn ask(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    request: Parts,
) -> Result<Response, Problem> {
    let query = Params::parse(request.uri.query().unwrap_or_default().as_bytes());
    let callback = Callback::read(&app, &site, &query).await?;
    Ok(match (Ask::read(&site, &query), sessions::person(&app, &request).await?) {
        (Ok(ask), Some(person)) => {
            consent::page(&callback, &ask, &person, &request, &form_token(&request)).into_response()
        }
        (Ok(_), None) => access::to_sign_in(&request),
        (Err(fault), Some(_)) => callback.refuse(&fault),
        // Anybody can register a redirect URI, so redirecting a stranger would make this an open redirector.
        (Err(fault), None) => {
            Problem(Error::invalid(format!("{}: {}", fault.error, fault.error_description))).into_response()
        }
    })
}

/// The consent form posts to the URL that showed it, so nothing is stored until the person approves.
pub async fn answer(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    request: Parts,
    body: Bytes,
) -> Result<Response, Problem> {
    let form = Params::parse(&body);
    let genuine = same(form.get("csrf_token")?.unwrap_or_default(), &form_token(&request));
    let person = (sessions::person(&app, &request).await?.filter(|_| genuine))
        .ok_or_else(|| Code::PermissionDenied.because("The form is not from your present session."))?;
    let query = Params::parse(request.uri.query().unwrap_or_default().as_bytes());
    let callback = Callback::read(&app, &site, &query).await?;
    Ok(match Ask::read(&site, &query) {
        Ok(ask) if form.get("decision")? == Some("approve") => {
            callback.grant(&approve::approve(&Call::new(app, person, site), &callback, &ask, &form).await?)
        }
        Ok(_) => callback.refuse(&Reason::AccessDenied.because("The person declined.")),
        Err(fault) => callback.refuse(&fault),
    })
}

/// Only a page that was shown to this session can know it.
fn form_token(request: &Parts) -> String {
    hash(&format!("consent {}", cookies::SESSION.read(request).unwrap_or_default()))
}
