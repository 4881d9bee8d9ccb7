use std::time::Instant;

use taskyard_tests::{ADMIN_KEY, json, scratch_dir, taskyard};

use super::native;
use crate::{Scale, report};

pub async fn run(scale: Scale) {
    let (server, folder, rows) = (native(), scratch_dir(), scale.of(100_000));
    let row = |number: usize| {
        let priority = ["High", "Medium", "Low"][number % 3];
        format!(
            "Review module {number},\"Read src/module_{number}.rs, and list its defects.\",{priority},review\n"
        )
    };
    let file = folder.path().join("tasks.csv");
    std::fs::write(
        &file,
        format!("Title,Description,Priority,Labels\n{}", (0..rows).map(row).collect::<String>()),
    )
    .unwrap();

    let mut import = taskyard();
    import
        .args(["import", "--project", "bulk", "--url", &server.url("")])
        .arg(file)
        .env("TASKYARD_API_KEY", ADMIN_KEY);
    let mut seconds = || {
        let started = Instant::now();
        let output = import.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        started.elapsed().as_secs_f64()
    };
    report::at_most(format!("{rows} rows, checked and written"), seconds(), 20.0, " s");
    report::figure("the same file again", format!("{:.2} s", seconds()));
    let listed = server.admin().ok("list_tasks", json!({ "projectId": "bulk", "limit": 1 })).await;
    assert_eq!(listed["total"], rows);
}
