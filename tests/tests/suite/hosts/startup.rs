use taskyard_tests::*;

#[tokio::test]
async fn a_new_server_is_healthy_and_migrated() {
    let mut server = Server::start(&[]);
    server.restart(&[]);
    assert_eq!(http().get(server.url("/healthz")).send().await.unwrap().status(), 200);
    assert_eq!(http().get(server.url("/nowhere")).send().await.unwrap().status(), 404);
    let version: usize =
        server.database().query("SELECT max(version) FROM migrations").await.scalar().unwrap();
    assert_eq!(version, taskyard_core::db::SCHEMA_VERSION);
}

#[tokio::test]
async fn migrations_apply_on_a_libsql_server() {
    let sqld = Sqld::start();
    let server = InProcess::start(&[("TASKYARD_DATABASE_URL", &sqld.url())]).await;
    server.app.maintain().await.unwrap();
    let version: usize = server.database.query("SELECT max(version) FROM migrations").await.scalar().unwrap();
    assert_eq!(version, taskyard_core::db::SCHEMA_VERSION);
}
