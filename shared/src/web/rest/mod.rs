//! REST: every operation at the route that its declaration names.

mod arguments;
mod openapi;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use axum::{Json, Router};
use http::request::Parts;
use http::{Method, StatusCode, header};

use super::caller;
use crate::catalog::{self, Effect, Entry, Spec};
use crate::{App, Result, access, limits};

const IDEMPOTENCY_KEY: &str = "Idempotency-Key";

pub(super) fn routes() -> Router<App> {
    let described = Router::new().route("/api/openapi.json", get(openapi::serve));
    catalog::entries().fold(described, |router, entry| {
        let method = MethodFilter::try_from(entry.spec.route.0.clone()).unwrap_or(MethodFilter::POST);
        router.route(&path(&entry.spec), on(method, move |State(app), request| serve(app, entry, request)))
    })
}

pub(super) fn path(spec: &Spec) -> String {
    format!("/api{}", spec.route.1)
}

fn success(spec: &Spec) -> StatusCode {
    let creates = spec.effect == Effect::Create && spec.route.0 == Method::POST;
    if creates { StatusCode::CREATED } else { StatusCode::OK }
}

async fn serve(app: App, entry: &'static Entry, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    answer(&app, entry, &mut parts, body).await.unwrap_or_else(|error| access::refuse(&parts, error))
}

async fn answer(app: &App, entry: &Entry, parts: &mut Parts, body: axum::body::Body) -> Result<Response> {
    let mut call = caller::call(app, parts).await?;
    let mut arguments = arguments::of_url(parts).await?;
    call.project = arguments::take_project(&mut arguments)?;
    arguments::add_body(&mut arguments, &limits::read_body(parts, body).await?)?;
    if entry.spec.effect == Effect::Create {
        arguments::add_request_id(&mut arguments, parts)?;
    }
    call.arrived_as = Some(Arc::new(parts.clone()));
    let answer = call.dispatch(entry, arguments).await?;
    Ok((success(&entry.spec), [(header::CACHE_CONTROL, "no-store")], Json(answer)).into_response())
}
