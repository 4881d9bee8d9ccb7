use std::time::{Duration, Instant};

use reqwest::{Method, Response};
use taskyard_tests::{Client, Host, Server, Sqld, json};
use tokio::time::sleep;

use super::footprint::resident_mb;
use super::{native, top_up};
use crate::load::{median, timed};
use crate::{Scale, report};

/// Long enough for a listener to have settled into its wait.
const PAUSE: Duration = Duration::from_millis(300);

pub async fn run(scale: Scale) {
    board(scale).await;
    idle_streams(scale).await;

    let sqld = Sqld::start();
    let shared = |host| Server::start_on(host, &[("TASKYARD_DATABASE_URL", &sqld.url())]);
    let (alone, worker, beside) = (native(), shared(Host::Worker), shared(Host::Native));
    for (case, writer, reader, target) in [
        ("natively", &alone, &alone, 50.0),
        ("on the Worker", &worker, &worker, 500.0),
        ("from a native server to the Worker", &beside, &worker, 2000.0),
    ] {
        let project = writer.project().await;
        let (rounds, reader) = (if scale.smoke { 1 } else { 9 }, project.through(reader));
        let agent = median(rounds, async || reach_agent(&project, &reader).await).await;
        report::within_ms(format!("to a waiting agent, {case}"), agent, target);
        let stream = median(rounds, async || reach_stream(&project, &reader).await).await;
        report::within_ms(format!("to a stream, {case}"), stream, target);
    }
}

async fn board(scale: Scale) {
    let server = native();
    let project = server.project().await;
    top_up(&project, scale.of(100_000)).await;
    let load = async || {
        let page = project.request(Method::GET, &format!("/projects/{}", project.name)).send().await.unwrap();
        assert!(page.text().await.unwrap().contains("Review module"));
    };
    report::within_ms("the board of 100,000 tasks, p50", median(50, async || timed(load()).await).await, 50.0);
}

async fn idle_streams(scale: Scale) {
    let server = native();
    let project = server.project().await;
    let log = || std::fs::metadata(server.data_dir().join("taskyard.db-wal")).unwrap().modified().unwrap();
    let (before, written_at) = (resident_mb(&server), log());
    let mut streams = Vec::new();
    for _ in 0..scale.of(1000) {
        streams.push(open_stream(&project).await);
    }
    sleep(scale.time()).await;
    report::at_most("memory for 1,000 idle streams", resident_mb(&server) - before, 50.0, " MB");
    report::figure("database writes meanwhile", if log() == written_at { "none" } else { "SOME" });
}

async fn open_stream(client: &Client) -> Response {
    client.request(Method::GET, "/api/events").send().await.unwrap().error_for_status().unwrap()
}

async fn reach_agent(writer: &Client, reader: &Client) -> Duration {
    delay(writer, reader.ok("get_next_task", json!({ "waitSeconds": 30 }))).await
}

async fn reach_stream(writer: &Client, reader: &Client) -> Duration {
    let mut stream = open_stream(reader).await;
    let seen = async { while !String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()).contains("task:created") {} };
    delay(writer, seen).await
}

/// From sending a new task until `seen` ends.
async fn delay(writer: &Client, seen: impl Future) -> Duration {
    let change = async {
        sleep(PAUSE).await;
        let sent = Instant::now();
        writer.ok("create_task", json!({ "title": "News" })).await;
        sent
    };
    let (sent, seen) = tokio::join!(change, async { (seen.await, Instant::now()).1 });
    seen - sent
}
