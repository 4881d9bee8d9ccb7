//! Two native servers and the Worker on one libSQL server.

use std::time::Duration;

use taskyard_tests::*;

#[tokio::test(flavor = "multi_thread")]
async fn hosts_that_share_a_database_ride_out_each_others_faults() {
    let mut sqld = Sqld::start();
    let link = Proxy::to(&sqld.url());
    let settings = [("TASKYARD_DATABASE_URL", &*link.url())];
    let mut native = Server::start_on(Host::Native, &settings);
    let worker = Server::start_on(Host::Worker, &settings);
    let minute_ahead = InProcess::start(&settings).await;
    minute_ahead.advance(Duration::from_secs(60));

    let project = native.project().await;
    let hosts = [&*native, &*worker, &*minute_ahead].map(|host| project.through(host));
    let mut fleet = Fleet::start(&hosts, 12);
    fleet.progress(30).await;

    native.kill();
    fleet.progress(30).await;
    native.restart(&[]);

    sqld.restart();
    fleet.progress(30).await;

    link.set_link(Link::Cut);
    for host in &hosts {
        assert_eq!(host.err("list_tasks", json!({})).await["code"], "UNAVAILABLE");
    }
    link.set_link(Link::Open);
    fleet.progress(30).await;

    fleet.finish().await.verify(&sqld.database()).await;
    for host in &hosts {
        assert_eq!(host.ok("list_tasks", json!({ "status": "running" })).await["total"], 0);
    }
}
