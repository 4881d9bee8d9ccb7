use taskyard_tests::{Server, json};

use super::{native, top_up};
use crate::load::{agents, claim_and_complete, median, sustain, timed};
use crate::{Scale, report};

pub async fn run(scale: Scale) {
    let mut server = native();
    let project = server.project().await;
    top_up(&project, scale.of(150_000)).await;
    let start = median(9, async || {
        server.stop();
        timed(async {
            server.restart(&[]);
            project.ok("peek_next_task", json!({})).await
        })
        .await
    });
    report::within_ms("from start to the first answer, 150,000 tasks stored", start.await, 50.0);
    report::at_most("memory when idle", resident_mb(&server), 25.0, " MB");
    sustain(agents(&project, 64).await, scale.time(), claim_and_complete).await;
    report::at_most("memory after 64 agents' load", resident_mb(&server), 150.0, " MB");
}

pub fn resident_mb(server: &Server) -> f64 {
    let mut ps = std::process::Command::new("ps");
    let output = ps.args(["-o", "rss=", "-p", &server.process.id().to_string()]).output().unwrap();
    str::from_utf8(&output.stdout).unwrap().trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}
