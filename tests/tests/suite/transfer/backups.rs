//! Backups of the embedded database, which only the native server has.

use std::path::{Path, PathBuf};

use taskyard_tests::*;

use super::run;

fn native(settings: &[(&str, &str)]) -> Server {
    Server::start_on(Host::Native, settings)
}

async fn beside(server: &Server, arguments: &[&str]) -> Result<String, String> {
    let mut command = taskyard();
    command.args(arguments).arg("--data-dir").arg(server.data_dir());
    run(command).await.map(|printed| printed.trim().to_owned())
}

async fn backups(server: &Server, reason: &str) -> Vec<PathBuf> {
    let listed = beside(server, &["backup", "--list"]).await.unwrap();
    listed.lines().filter(|path| path.ends_with(&format!("-{reason}.db"))).map(PathBuf::from).collect()
}

async fn restore(server: &Server, backup: &Path) -> Result<String, String> {
    beside(server, &["restore", backup.to_str().unwrap()]).await
}

async fn count(server: &Server, what: &str) -> u64 {
    server.database().query(&format!("SELECT count(*) FROM {what}")).await.scalar().unwrap()
}

#[tokio::test]
async fn a_backup_taken_under_load_restores_whole() {
    let mut server = native(&[]);
    let project = server.project().await;
    let mut fleet = Fleet::start(&[project.client()], 8);
    fleet.progress(50).await;
    let backup = PathBuf::from(beside(&server, &["backup"]).await.unwrap());
    fleet.progress(50).await;
    fleet.finish().await;
    let at_the_end = count(&server, "tasks").await;
    assert!(restore(&server, &backup).await.unwrap_err().contains("Another Taskyard is using"));

    server.kill();
    restore(&server, &backup).await.unwrap();
    server.restart(&[]);
    server.database().assert_intact().await;
    let completed = count(&server, "tasks WHERE status = 'completed'").await;
    assert!((50..at_the_end).contains(&completed), "{completed} of {at_the_end}");
    assert_eq!(count(&server, "events WHERE kind = 'task_completed'").await, completed);
    assert_eq!(
        count(&server, "leases WHERE outcome IS NULL").await,
        count(&server, "tasks WHERE status = 'running'").await
    );
    assert_eq!(project.ok("list_tasks", json!({ "status": "completed" })).await["total"], completed);

    server.stop();
    restore(&server, &backups(&server, "replaced").await[0]).await.unwrap();
    server.restart(&[]);
    assert_eq!(count(&server, "tasks").await, at_the_end);
}

#[tokio::test]
async fn a_bad_backup_is_refused_and_a_good_one_replaces_a_damaged_database() {
    let mut server = native(&[]);
    queue_tasks(&server.project().await.client(), 3, plain_task).await;
    let (good, bad) = (server.data_dir().join("good"), server.data_dir().join("bad"));
    beside(&server, &["backup", good.to_str().unwrap()]).await.unwrap();
    assert!(
        beside(&server, &["backup", good.to_str().unwrap()]).await.unwrap_err().contains("the file exists")
    );
    server.stop();

    let database = server.data_dir().join("taskyard.db");
    let (bytes, before) = (std::fs::read(&good).unwrap(), std::fs::read(&database).unwrap());
    for content in [&bytes[..bytes.len() / 2], b"", b"some other file"] {
        std::fs::write(&bad, content).unwrap();
        assert!(restore(&server, &bad).await.unwrap_err().contains("nothing was changed"));
    }
    assert!(std::fs::read(&database).unwrap() == before);

    std::fs::write(&database, "damaged").unwrap();
    restore(&server, &good).await.unwrap();
    assert_eq!(std::fs::read(&backups(&server, "replaced").await[0]).unwrap(), b"damaged");
    server.restart(&[]);
    assert_eq!(count(&server, "tasks").await, 3);
}

#[tokio::test]
async fn a_restart_takes_the_backup_that_is_due_and_prunes_old_ones() {
    let mut server = native(&[]);
    let manual = PathBuf::from(beside(&server, &["backup"]).await.unwrap());
    for day in 10..30 {
        std::fs::copy(&manual, manual.with_file_name(format!("taskyard-202001{day}T120000.000Z-auto.db")))
            .unwrap();
    }
    server.restart(&[]);
    let kept = eventually(async || Some(backups(&server, "auto").await).filter(|kept| kept.len() == 7)).await;
    assert!(kept[0].ends_with("taskyard-20200124T120000.000Z-auto.db"), "{kept:?}");
    assert_eq!(backups(&server, "manual").await, [manual]);
}

#[tokio::test]
async fn backups_follow_each_other_at_the_interval() {
    let server = native(&[("TASKYARD_BACKUP_INTERVAL", "1"), ("TASKYARD_BACKUP_KEEP", "1")]);
    let first = eventually(async || backups(&server, "auto").await.pop()).await;
    server.project().await;
    eventually(async || backups(&server, "auto").await.pop().filter(|newest| *newest != first)).await;
}

#[tokio::test]
async fn a_migration_is_preceded_by_a_backup_even_with_automatic_ones_off() {
    let mut server = native(&[("TASKYARD_AUTO_BACKUP", "false")]);
    server.restart(&[]);
    assert_eq!(beside(&server, &["backup", "--list"]).await.unwrap(), "");

    server.stop();
    let database = server.database();
    database.query("DROP TABLE imported").await;
    database.query("DELETE FROM migrations WHERE version = 8").await;
    drop(database);
    server.restart(&[]);
    let backup = &backups(&server, "migration").await[0];
    server.stop();
    restore(&server, backup).await.unwrap();
    assert_eq!(count(&server, "migrations").await, 7);
}
