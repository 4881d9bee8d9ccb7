use reqwest::Method;
use taskyard_tests::*;

#[tokio::test]
async fn a_server_without_its_database_is_alive_but_not_ready() {
    let sqld = Sqld::start();
    let link = Proxy::to(&sqld.url());
    let server = Server::start(&[("TASKYARD_DATABASE_URL", &link.url())]);
    let status =
        async |path| http().get(server.url(path)).header("Host", "pod-7").send().await.unwrap().status();

    for (state, ready) in [(Link::Open, 200), (Link::Cut, 503), (Link::Open, 200)] {
        link.set_link(state);
        assert_eq!([status("/healthz").await, status("/readyz").await], [200, ready]);
    }
}

#[tokio::test]
async fn a_request_has_one_id_in_its_response_and_in_the_log() {
    let server = Server::start(&[("TASKYARD_LOG_LEVEL", "debug"), ("TASKYARD_LOG_FORMAT", "json")]);
    let id_for = async |given: &str| {
        let response = http().get(server.url("/mcp")).header("X-Request-Id", given).send().await.unwrap();
        response.headers()["x-request-id"].to_str().unwrap().to_owned()
    };
    assert_eq!(id_for("from-the-proxy").await, "from-the-proxy");
    let made = id_for("not \"plain\"").await;
    assert_eq!(made.len(), 16);

    let line =
        eventually(async || Some(server.log().lines().find(|line| line.contains(&made))?.to_owned())).await;
    let line: Value = line.parse().unwrap();
    assert_eq!(json!([line["span"]["id"], line["route"], line["status"]]), json!([made, "/mcp", 401]));
}

#[tokio::test]
async fn admins_alone_get_metrics_that_prometheus_can_parse() {
    let server = Server::start(&[]);
    let project = server.project().await;
    queue_tasks(&project, 3, plain_task).await;
    project.ok("get_next_task", json!({})).await;
    let member =
        project.ok("create_actor", json!({ "name": "bot", "type": "ai_agent", "role": "member" })).await;
    for (key, status) in [("wrong", 401), (member["apiKey"].as_str().unwrap(), 403)] {
        assert_eq!(
            server.client(key).request(Method::GET, "/metrics").send().await.unwrap().status(),
            status
        );
    }

    let samples: Value = server.script("tests/interop/scrape.py").run().await.parse().unwrap();
    assert_eq!(samples[format!("taskyard_tasks {} queued", project.name)], 2.0);
    assert_eq!(samples[format!("taskyard_tasks {} running", project.name)], 1.0);
    assert_eq!(samples[format!("taskyard_tasks {} failed", project.name)], 0.0);
    assert_eq!(samples["taskyard_requests_total /metrics 403"], 1.0);
    assert_eq!(samples["taskyard_request_duration_seconds_bucket /metrics +Inf"], 2.0);
    assert!(samples["taskyard_events_total"].as_f64().unwrap() >= 4.0);
}
