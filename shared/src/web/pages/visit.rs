//! A signed-in request for a page, with what every page needs.

use axum::extract::FromRequestParts;
use axum::response::{IntoResponse, Response};
use futures::try_join;
use http::request::Parts;
use http::{StatusCode, Uri};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::pulse::Pulse;
use crate::catalog::Call;
use crate::projects::{ListProjects, ProjectView};
use crate::web::ui::link;
use crate::web::{Document, caller};
use crate::{App, Code, Error, Result, access};

pub(super) struct Visit {
    pub call: Call,
    pub uri: Uri,
    pub projects: Vec<ProjectView>,
    /// Read before the page's content, so that a stream which starts at its event misses no change.
    pub pulse: Pulse,
}

impl FromRequestParts<App> for Visit {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Response> {
        if !app.settings.enable_gui {
            let notice = html! {
                p.quiet { "The web board is turned off on this server. MCP is at /mcp, and REST at /api." }
            };
            return Err(Document::standalone("No web board", notice)
                .status(StatusCode::NOT_FOUND)
                .into_response());
        }
        Self::start(app, request).await.map_err(|error| match error.code {
            Code::Unauthenticated => access::to_sign_in(request),
            _ => ErrorPage(error).into_response(),
        })
    }
}

impl Visit {
    async fn start(app: &App, request: &Parts) -> Result<Self> {
        let call = caller::call(app, request).await?;
        let (pulse, list) =
            try_join!(Pulse::read(&call), call.perform::<ListProjects>(json!({ "limit": 100 })))?;
        Ok(Self { call, uri: request.uri.clone(), projects: list.projects, pulse })
    }

    pub fn title_of<'a>(&'a self, project: &'a str) -> &'a str {
        let listed = self.projects.iter().find(|listed| listed.name == project);
        listed.and_then(|listed| listed.title.as_deref()).unwrap_or(project)
    }

    /// A link to this page's next rows, if it has more.
    pub fn pager(&self, next_cursor: Option<String>) -> Markup {
        let query: Vec<_> = form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes()).collect();
        let kept =
            query.iter().map(|(name, value)| (&**name, &**value)).filter(|(name, _)| *name != "cursor");
        html! {
            @if let Some(cursor) = &next_cursor {
                .row.pager {
                    a.button href=(link(self.uri.path(), kept.chain([("cursor", cursor.as_str())]))) {
                        "Next page"
                    }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Paging {
    cursor: Option<String>,
}

impl Paging {
    pub fn arguments(self, mut others: Value) -> Value {
        others["cursor"] = self.cursor.into();
        others
    }
}

pub(super) type Shown = Result<Document, ErrorPage>;

pub(super) struct ErrorPage(Error);

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let status = self.0.code.status();
        let content =
            html! { p.quiet role="alert" { (self.0.message) } a.button href="/" { "Back to Taskyard" } };
        Document::standalone(status.canonical_reason().unwrap_or("Error"), content)
            .status(status)
            .into_response()
    }
}
