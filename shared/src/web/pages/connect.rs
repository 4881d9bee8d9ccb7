//! The first-run page, and later the place to connect one more agent.

use axum::extract::Query;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{ErrorPage, Visit, sidebar};
use crate::projects::check_slug;
use crate::web::Document;
use crate::web::ui::{section, snippet};

#[derive(Deserialize)]
pub(super) struct Choice {
    project: Option<String>,
}

pub(super) async fn home(visit: Visit, choice: Query<Choice>) -> Result<Response, ErrorPage> {
    Ok(match visit.projects.as_slice() {
        [] => page(visit, choice).await.into_response(),
        [only] => Redirect::to(&format!("/projects/{}", only.name)).into_response(),
        _ => Redirect::to("/inbox").into_response(),
    })
}

pub(super) async fn page(visit: Visit, Query(choice): Query<Choice>) -> Document {
    let usual = visit.projects.first().map_or("default", |project| &project.name);
    // Only a valid name reaches the snippets, which are pasted into shells.
    let problem = choice.project.as_deref().and_then(|name| check_slug(name).err());
    let project = choice.project.as_deref().filter(|_| problem.is_none()).unwrap_or(usual);
    let url = visit.call.site.url(format_args!("/mcp?project={project}"));
    let first_run = visit.projects.is_empty();
    let title = if first_run { "Welcome to Taskyard" } else { "Connect an agent" };
    let content = html! {
        @if first_run {
            .section {
                p.lead { "One task list for your agents and your team." }
                p.quiet {
                    "Connect an agent and ask it to plan some work. "
                    "Its first task makes the project, and this page turns into the board."
                }
                .row { (sidebar::new_project_button(&visit, "", html! { "Or start with an empty board" })) }
            }
        }
        (section("Server URL", html! {}, html! {
            form data-filter {
                label.narrow {
                    "Project"
                    input name="project" value=[&choice.project] placeholder=(usual) list="project-names"
                        autocomplete="off";
                    small { "One for each repository keeps their queues apart." }
                }
                datalist #project-names { @for project in &visit.projects { option value=(project.name) {} } }
            }
            @if let Some(problem) = problem { p.notice.error { (problem) } }
            (snippet(&url))
        }))
        (section("Add it to a client", html! {}, clients(&url)))
    };
    visit.plain(title, content)
}

fn clients(url: &str) -> Markup {
    let file = |value| format!("{value:#}");
    let clients = [
        (
            "Claude Code",
            "Run this, then /mcp to sign in.",
            format!("claude mcp add --transport http taskyard '{url}'"),
        ),
        ("Codex", "Run these.", format!("codex mcp add taskyard --url '{url}'\ncodex mcp login taskyard")),
        (
            "Cursor",
            "Save this as .cursor/mcp.json.",
            file(json!({ "mcpServers": { "taskyard": { "url": url } } })),
        ),
        (
            "VS Code",
            "Save this as .vscode/mcp.json.",
            file(json!({ "servers": { "taskyard": { "type": "http", "url": url } } })),
        ),
        (
            "Gemini CLI",
            "Run this, then /mcp auth taskyard.",
            format!("gemini mcp add --transport http taskyard '{url}'"),
        ),
        (
            "Claude and ChatGPT",
            "Add a custom connector with this URL. It must be reachable from the internet.",
            url.to_owned(),
        ),
        (
            "CI and scripts",
            "With no browser to sign in from, an admin makes the agent a key under Settings.",
            format!(
                "claude mcp add --transport http taskyard '{url}' \
                 --header \"Authorization: Bearer $TASKYARD_API_KEY\""
            ),
        ),
    ];
    html! {
        .panel.folds {
            @for (index, (name, advice, text)) in clients.iter().enumerate() {
                details name="client" open[index == 0] {
                    summary { (name) }
                    .stack { p.quiet { (advice) } (snippet(text)) }
                }
            }
        }
    }
}
