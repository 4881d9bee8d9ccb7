//! Read operations as MCP resources. A query string adds the operation's other arguments.

use rmcp::model::{ErrorCode, ErrorData, Resource, ResourceContents, ResourceTemplate};
use serde_json::{Value, json};

use super::revision::Era;
use super::taskflow::Rename::{self, Always, Named};
use super::taskflow::{BOARD, TASK};
use crate::activity::Event;
use crate::catalog::{self, Arguments, Call, Entry};
use crate::{Code, Result};

const SCHEMES: [&str; 2] = ["taskyard://", "taskflow://"];
const MIME_TYPE: &str = "application/json";
const SEARCH: Rename = Named("q", "query");

struct Route {
    name: &'static str,
    path: &'static str,
    operation: &'static str,
    arguments: &'static [Rename],
}

const ROUTES: &[Route] = &[
    route("board_list", "boards", "list_projects", &[]),
    route("board_get", "boards/{slug}", "get_project", &[BOARD]),
    route("board_detail", "boards/{slug}/detail", "get_project_detail", &[BOARD]),
    route("board_overview", "boards/{slug}/overview", "get_project_stats", &[BOARD]),
    route("workflow_get", "boards/{slug}/workflow", "get_workflow", &[BOARD]),
    route("tag_list", "boards/{slug}/tags", "list_tags", &[BOARD]),
    route("task_list", "boards/{slug}/tasks", "list_tasks", &[BOARD, SEARCH]),
    route("task_get", "boards/{slug}/tasks/{num}", "get_task", &[TASK]),
    route("task_detail", "boards/{slug}/tasks/{num}/detail", "get_task", &[TASK, Always("include", "all")]),
    route("comment_list", "boards/{slug}/tasks/{num}/comments", "list_comments", &[TASK]),
    route("dependency_list", "boards/{slug}/tasks/{num}/dependencies", "list_dependencies", &[TASK]),
    route("attachment_list", "boards/{slug}/tasks/{num}/attachments", "list_attachments", &[TASK]),
    route("task_search", "tasks", "list_tasks", &[SEARCH]),
    route("actor_list", "actors", "list_actors", &[]),
    route("actor_get", "actors/{name}", "get_actor", &[]),
    route("admin_stats", "admin/stats", "get_server_stats", &[]),
    route("webhook_list", "webhooks", "list_webhooks", &[]),
    route("webhook_get", "webhooks/{id}", "get_webhook", &[]),
    route("delivery_list", "webhooks/{id}/deliveries", "list_deliveries", &[]),
];

const fn route(
    name: &'static str,
    path: &'static str,
    operation: &'static str,
    arguments: &'static [Rename],
) -> Route {
    Route { name, path, operation, arguments }
}

pub(super) fn list(call: &Call) -> Vec<Resource> {
    let fixed = permitted(call).filter(|(route, _)| !route.path.contains('{'));
    let describe = |(route, entry): (&Route, &Entry)| {
        Resource::new(route.uri(), route.name).with_description(entry.description()).with_mime_type(MIME_TYPE)
    };
    fixed.map(describe).collect()
}

pub(super) fn templates(call: &Call) -> Vec<ResourceTemplate> {
    let templated = permitted(call).filter(|(route, _)| route.path.contains('{'));
    let describe = |(route, entry): (&Route, &Entry)| {
        ResourceTemplate::new(route.uri(), route.name)
            .with_description(entry.description())
            .with_mime_type(MIME_TYPE)
    };
    templated.map(describe).collect()
}

fn permitted(call: &Call) -> impl Iterator<Item = (&'static Route, &'static Entry)> {
    let entries = ROUTES.iter().filter_map(|route| Some((route, catalog::find(route.operation)?)));
    entries.filter(|(_, entry)| call.caller.permit(&entry.spec).is_ok())
}

pub(super) async fn read(call: &mut Call, era: Era, uri: &str) -> Result<ResourceContents, ErrorData> {
    let answer = async {
        let address = Address::parse(uri)?;
        call.dispatch(address.entry, address.arguments).await
    };
    match answer.await {
        Ok(answer) => Ok(ResourceContents::text(answer.get(), uri).with_mime_type(MIME_TYPE)),
        Err(error) if error.code.status() == http::StatusCode::NOT_FOUND => {
            let code =
                if era == Era::Modern { ErrorCode::INVALID_PARAMS } else { ErrorCode::RESOURCE_NOT_FOUND };
            Err(ErrorData::new(code, error.to_string(), Some(json!({ "uri": uri, "code": error.code }))))
        }
        Err(error) => Err(error.into()),
    }
}

/// A resource's URI, taken apart.
pub(super) struct Address {
    pub entry: &'static Entry,
    route: &'static Route,
    arguments: Arguments,
}

impl Address {
    pub fn parse(uri: &str) -> Result<Self> {
        let unknown =
            || Code::NotFound.because("There is no such resource. resources/templates/list shows the URIs.");
        let rest = SCHEMES.iter().find_map(|scheme| uri.strip_prefix(scheme)).ok_or_else(unknown)?;
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (route, placeholders) =
            ROUTES.iter().find_map(|route| Some((route, route.placeholders(path)?))).ok_or_else(unknown)?;
        let mut arguments = catalog::query_arguments(query);
        arguments.extend(placeholders);
        route.arguments.iter().try_for_each(|rename| rename.apply(&mut arguments))?;
        Ok(Self { entry: catalog::named(route.operation)?, route, arguments })
    }

    /// Whether reading it again could give something else. It may say yes when nothing changed.
    pub fn is_touched_by(&self, event: &Event) -> bool {
        let names = |argument: &str, actual: &Option<String>| {
            let wanted = self.arguments.get(argument)?.as_str()?;
            Some(actual.as_ref().is_some_and(|actual| actual.eq_ignore_ascii_case(wanted)))
        };
        let kind = event.kind.as_str();
        let by_kind = || match self.route.path.split('/').next() {
            Some("boards") => kind.starts_with("project_"),
            Some("tasks") => event.task.is_some(),
            Some("actors") => kind.starts_with("actor_"),
            Some("webhooks") => kind.starts_with("webhook_") || self.route.name == "delivery_list",
            _ => true,
        };
        names("taskId", &event.task).or_else(|| names("projectId", &event.project)).unwrap_or_else(by_kind)
    }
}

impl Route {
    fn uri(&self) -> String {
        format!("{}{}", SCHEMES[0], self.path)
    }

    fn placeholders(&self, path: &str) -> Option<Arguments> {
        let (patterns, segments) = (self.path.split('/'), path.trim_end_matches('/').split('/'));
        if patterns.clone().count() != segments.clone().count() {
            return None;
        }
        let mut values = Arguments::new();
        for (pattern, segment) in patterns.zip(segments) {
            match pattern.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
                Some(name) => {
                    let decoded = percent_encoding::percent_decode_str(segment).decode_utf8().ok()?;
                    values.insert(name.to_owned(), Value::from(decoded));
                }
                None if pattern == segment => {}
                None => return None,
            }
        }
        Some(values)
    }
}
