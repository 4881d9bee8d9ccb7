//! The server's settings. A project's own are in [`super::project_settings`].

mod clients;
mod deliveries;
mod keys;
mod people;
mod webhooks;

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use maud::{Markup, html};

use super::{Frame, Visit, frame};
use crate::App;
use crate::web::Document;
use crate::web::ui::route;

/// Each tab's title and path, and the operation that fills it.
const TABS: [(&str, &str, &str); 4] = [
    ("People", "/settings/people", "list_actors"),
    ("Keys", "/settings/keys", "list_keys"),
    ("Connected clients", "/settings/clients", "list_grants"),
    ("Webhooks", "/settings/webhooks", "list_webhooks"),
];

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/settings", get(Redirect::to("/settings/people")))
        .route("/settings/people", get(people::page))
        .route("/settings/keys", get(keys::page))
        .route("/settings/clients", get(clients::page))
        .route("/settings/webhooks", get(webhooks::page))
        .route("/settings/webhooks/{id}", get(deliveries::page))
}

fn show(visit: &Visit, tab: &str, content: Markup) -> Document {
    let permitted = TABS.iter().filter(|(.., operation)| route(&visit.call, operation).is_some());
    let tabs = frame::tabs(permitted.map(|(title, path, _)| (*title, (*path).to_owned())), tab);
    let heading = html! { h1 { "Settings" } (tabs) };
    visit.frame(Frame {
        title: tab,
        place: "/settings",
        project: None,
        heading,
        content: frame::column(content),
    })
}

/// The fields of a form that limits an actor or a key to some projects.
fn projects_field(limited_to: Option<&[String]>) -> Markup {
    html! {
        label {
            "Projects"
            input name="projects" data-as="commas" value=[limited_to.map(crate::text::list)]
                placeholder="All projects";
            small { "Names separated by commas. It will see no others." }
        }
    }
}
