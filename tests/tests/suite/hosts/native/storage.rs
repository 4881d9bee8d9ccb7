use std::fs;
use std::process::Command;

use taskyard_tests::*;

use super::start;

#[tokio::test]
async fn a_damaged_database_is_refused_and_left_as_it_is() {
    let mut server = start(&[]);
    queue_tasks(&server.project().await.client(), 500, plain_task).await;
    server.stop();
    let path = server.data_dir().join("taskyard.db");
    let whole = fs::read(&path).unwrap();
    let overwritten = |start: usize| [&whole[..start], &[0x55; 8192], &whole[start + 8192..]].concat();

    let middle = whole.len() / 8192 * 4096;
    for damaged in [Vec::new(), whole[..middle].to_vec(), overwritten(0), overwritten(middle)] {
        fs::write(&path, &damaged).unwrap();
        let refusal = server.try_restart(&[]).unwrap_err();
        assert!(refusal.contains("taskyard.db is damaged"), "{refusal}");
        assert!(fs::read(&path).unwrap() == damaged, "the file was changed");
    }
}

#[tokio::test]
async fn a_json_log_gets_the_reason_for_a_failed_start_as_json() {
    let mut server = start(&[("TASKYARD_LOG_FORMAT", "json")]);
    server.stop();
    fs::write(server.data_dir().join("taskyard.db"), "").unwrap();
    for (changes, reason) in
        [(&[][..], "is damaged"), (&[("TASKYARD_RATE_LIMIT", "fast")], "TASKYARD_RATE_LIMIT")]
    {
        let refusal = server.try_restart(changes).unwrap_err();
        let line: Value = refusal.split_once('\n').unwrap().1.parse().unwrap();
        assert!(line["level"] == "ERROR" && line["message"].as_str().unwrap().contains(reason), "{line}");
    }
}

#[tokio::test]
async fn a_full_disk_refuses_writes_serves_reads_and_loses_nothing() {
    let mut server = start(&[]);
    let project = server.project().await;
    server.stop();
    // A limit on file size fails writes as a full disk does, and needs no privileges.
    let mut cramped = Command::new("sh");
    cramped.args(["-c", r#"trap '' XFSZ; ulimit -f 4000; exec "$0""#]).arg(taskyard_path()).env_clear();
    cramped.env("TASKYARD_ADMIN_KEY", ADMIN_KEY).env("TASKYARD_DATA_DIR", server.data_dir());
    server.process = Process::spawn(cramped.env("TASKYARD_LISTEN", server.address()));
    server.process.wait_for_line("listening on").unwrap();

    let task = json!({ "title": "Large", "instructions": "word ".repeat(20_000) });
    let mut acknowledged = 0;
    let refusal = loop {
        match project.call("create_task", task.clone()).await {
            Ok(_) => acknowledged += 1,
            Err(error) => break error,
        }
    };
    assert_eq!(refusal["code"], "UNAVAILABLE");
    assert!(acknowledged > 0);
    assert_eq!(project.ok("list_tasks", json!({})).await["total"], acknowledged);

    server.restart(&[]);
    project.ok("create_task", task).await;
    assert_eq!(project.ok("list_tasks", json!({})).await["total"], acknowledged + 1);
    server.database().assert_intact().await;
}
