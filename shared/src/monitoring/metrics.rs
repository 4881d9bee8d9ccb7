//! `/metrics`, in Prometheus's text format. No label needs escaping: each is a slug, a status or a route.

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::request::Parts;
use serde::Deserialize;

use super::traffic::{self, BUCKETS, Traffic};
use crate::db::sql;
use crate::tasks::Status;
use crate::{App, Code, Result, access};

/// A sample's name after its family's, with its labels; and its value.
type Sample = (String, f64);

pub(crate) async fn metrics(State(app): State<App>, request: Parts) -> Response {
    match exposition(&app, &request).await {
        Ok(text) => ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response(),
        Err(error) => access::refuse(&request, error),
    }
}

async fn exposition(app: &App, request: &Parts) -> Result<String> {
    let caller = access::authenticate(app, request).await?;
    if !caller.runs_the_server() {
        return Err(Code::PermissionDenied.because("Metrics need an admin's key that reaches every project."));
    }
    Ok(stored(app).await? + &answered())
}

/// The same on every host of a database.
async fn stored(app: &App) -> Result<String> {
    #[derive(Deserialize)]
    struct Count {
        project: String,
        status: String,
        tasks: f64,
    }
    let counts = sql("SELECT p.name AS project, s.value AS status,
                        (SELECT total(n) FROM task_counts WHERE project = p.id AND status = s.value) AS tasks
                      FROM projects p, json_each(:statuses) s WHERE s.value <> 'deleted'")
    .bind_json(":statuses", Status::ALL);
    let [counts, events] = app.read([counts, sql("SELECT coalesce(max(id), 0) FROM events")]).await?;
    let sample =
        |Count { project, status, tasks }| (format!(r#"{{project="{project}",status="{status}"}}"#), tasks);
    let tasks =
        family("tasks", "gauge", "Tasks, by project and status", counts.all()?.into_iter().map(sample));
    Ok(tasks + &family("events_total", "counter", "Changes logged", [(String::new(), events.scalar()?)]))
}

fn answered() -> String {
    let routes = traffic::by_route().clone();
    let requests = routes.iter().flat_map(|(route, traffic)| {
        let sample = move |(status, count): (&u16, &u64)| {
            (format!(r#"{{route="{route}",status="{status}"}}"#), *count as f64)
        };
        traffic.by_status.iter().map(sample)
    });
    let times = routes.iter().flat_map(|(route, traffic)| histogram(route, traffic));
    family("requests_total", "counter", "Requests that this process answered", requests)
        + &family("request_duration_seconds", "histogram", "Time until a response began", times)
}

fn histogram(route: &str, traffic: &Traffic) -> Vec<Sample> {
    let total: u64 = traffic.by_status.values().sum();
    let bounds = BUCKETS.iter().map(f64::to_string).zip(traffic.within).chain([("+Inf".to_owned(), total)]);
    let buckets =
        bounds.map(|(bound, count)| (format!(r#"_bucket{{route="{route}",le="{bound}"}}"#), count as f64));
    let sum = (format!(r#"_sum{{route="{route}"}}"#), traffic.time.as_secs_f64());
    buckets.chain([sum, (format!(r#"_count{{route="{route}"}}"#), total as f64)]).collect()
}

fn family(name: &str, kind: &str, help: &str, samples: impl IntoIterator<Item = Sample>) -> String {
    let head = format!("# HELP taskyard_{name} {help}.\n# TYPE taskyard_{name} {kind}\n");
    samples
        .into_iter()
        .fold(head, |text, (labels, value)| text + &format!("taskyard_{name}{labels} {value}\n"))
}
