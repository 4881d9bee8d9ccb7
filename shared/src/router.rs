//! Every route, behind the checks that all requests pass.

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use http::StatusCode;

use crate::{App, Code, Result, access, mcp, monitoring, oauth, site, web};

const NO_SUCH_PATH: &str = "Nothing is served at this path. MCP is at /mcp, and /api/openapi.json lists the REST \
    routes, in which a ref's slash is written %2F.";

impl App {
    /// The whole application. A host adds [`crate::PeerAddress`] to each request that it passes in.
    pub fn router(&self) -> Router {
        Router::new()
            .merge(mcp::routes())
            .merge(oauth::routes())
            .merge(web::routes())
            .route("/metrics", get(monitoring::metrics))
            .fallback(async || Code::NotFound.because(NO_SUCH_PATH))
            .method_not_allowed_fallback(async || {
                (
                    StatusCode::METHOD_NOT_ALLOWED,
                    Code::InvalidParams.because("This path takes only the methods in the Allow header."),
                )
            })
            .layer(from_fn_with_state(self.clone(), surround))
            // Probes come by whatever address the orchestrator knows, so they skip the Host check.
            .merge(monitoring::probes())
            .with_state(self.clone())
    }
}

/// One layer, since each costs several allocations a request.
async fn surround(State(app): State<App>, request: Request, next: Next) -> Response {
    monitoring::observe(&app, request, |request| admit(&app, request, next)).await
}

async fn admit(app: &App, request: Request, next: Next) -> Result<Response> {
    let (mut head, body) = request.into_parts();
    let site = app.latest_site.of(&app.settings, &head)?;
    head.extensions.insert(site);
    let cors = site::check_origin(&app.settings, &head)?;
    if let Some(preflight) = cors.as_ref().and_then(|cors| cors.preflight(&head)) {
        return Ok(preflight);
    }
    app.prepare().await?;
    let mut response = access::limit_rate(app, Request::from_parts(head, body), next).await;
    if let Some(cors) = cors {
        cors.allow(&mut response);
    }
    Ok(response)
}
