use std::process::Command;
use std::time::Duration;

use futures::future::join_all;
use taskyard_tests::{Host, Script, Server, root, worker_build};

use super::queue::call_echo;
use super::top_up;
use crate::load::{agents, claim_and_complete, sustain};
use crate::wire::Wire;
use crate::{Scale, report};

pub async fn run(scale: Scale) {
    let echo = Script::new("tests/support/workerd.js").arg(root().join("tests/bench/echo-worker"));
    let mut echo = echo.env("TASKYARD_LISTEN", "127.0.0.1:0").spawn();
    let url = format!("http://{}", echo.wait_for_line("listening on ").unwrap());
    let wires = join_all((0..16).map(|_| Wire::open(&url, ""))).await;
    report::figure("echo Worker, 16 connections", sustain(wires, scale.time(), call_echo).await);

    let server = Server::start_on(Host::Worker, &[]);
    let project = server.project().await;
    top_up(&project, 1000 + scale.of(20_000)).await;
    let figures = sustain(agents(&project, 16).await, scale.time(), claim_and_complete).await;
    report::figure("Taskyard, 16 agents, on a local libSQL server", figures);

    // This is all of workerd: the Worker, its hub, and the runtime's own HTTP, which Cloudflare does not bill.
    let (mut wire, before) = (Wire::to(&project).await, workerd_cpu(&server));
    let rounds = scale.of(1000);
    for _ in 0..rounds {
        claim_and_complete(&mut wire).await;
    }
    let per_call = (workerd_cpu(&server) - before).div_f64(2.0 * rounds as f64);
    report::within_ms("workerd's CPU for a warm claim or completion", per_call, 5.0);

    let gzip = Command::new("sh").args(["-c", "cat index*.* | gzip -c"]).current_dir(worker_build()).output();
    report::at_most("size, gzipped", gzip.unwrap().stdout.len() as f64 / 1e6, 1.5, " MB");
}

/// The time that the main thread of workerd, the server's only child, has run. Linux only.
pub fn workerd_cpu(server: &Server) -> Duration {
    let first_number = |path: String| {
        let text = std::fs::read_to_string(path).unwrap();
        text.split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let workerd = first_number(format!("/proc/{0}/task/{0}/children", server.process.id()));
    Duration::from_nanos(first_number(format!("/proc/{workerd}/schedstat")))
}
