use futures::future::join_all;
use taskyard_core::db::SCHEMA_VERSION;
use taskyard_tests::*;

#[tokio::test]
async fn several_hosts_can_migrate_one_database_at_once() {
    let sqld = Sqld::start();
    let link = Proxy::to(&sqld.url());
    link.set_link(Link::Pairs("CREATE TABLE tasks"));
    let start = || Server::start(&[("TASKYARD_DATABASE_URL", &link.url()), ("TASKYARD_TEST_CRON", "off")]);
    let servers =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(start)).map(|it| it.join().unwrap()));
    join_all(servers.iter().map(|server| server.project())).await;

    let upgrades = link.take_requests().iter().filter(|body| body.contains("CREATE TABLE tasks")).count();
    assert!(upgrades > 1, "there was no race");
    let applied: Vec<usize> = sqld.database().query("SELECT version FROM migrations").await.column().unwrap();
    assert_eq!(applied, Vec::from_iter(1..=SCHEMA_VERSION));
    assert_eq!(
        servers[0].admin().ok("list_projects", json!({})).await["projects"].as_array().unwrap().len(),
        3
    );
}

#[tokio::test]
async fn a_database_from_a_newer_taskyard_is_refused() {
    let mut server = Server::start(&[]);
    server.project().await;
    server.database().query("INSERT INTO migrations SELECT max(version) + 1, 0 FROM migrations").await;

    // The native server migrates as it starts, and the Worker at its first request.
    let refusal = match server.try_restart(&[]) {
        Err(log) => log,
        Ok(()) => server.admin().err("whoami", json!({})).await.to_string(),
    };
    assert!(refusal.contains("Upgrade Taskyard"), "{refusal}");
}
