use futures::future::join_all;
use taskyard_tests::{Script, http, json};

use super::{native, top_up};
use crate::load::{Figures, agents, claim_and_complete, sustain};
use crate::wire::Wire;
use crate::{Scale, report};

const AGENTS: [usize; 3] = [1, 16, 64];

pub async fn run(scale: Scale) {
    let mut best_echo = 0.0_f64;
    for mode in ["stateless", "sessions"] {
        let mut echo = Script::new("tests/bench/echo-server.js").arg(mode).spawn();
        let url = echo.wait_for_line("listening on ").unwrap();
        for count in AGENTS {
            let wires = join_all((0..count).map(|_| connect_to_echo(&url))).await;
            let figures = sustain(wires, scale.time(), call_echo).await;
            report::figure(format!("echo server, {mode}, {count} connections"), &figures);
            best_echo = best_echo.max(figures.rate);
        }
    }

    let server = native();
    let project = server.project().await;
    let mut last = None;
    for count in AGENTS {
        // Enough that 100,000 are still queued when the run ends.
        top_up(&project, scale.of(150_000)).await;
        let figures = sustain(agents(&project, count).await, scale.time(), claim_and_complete).await;
        report::figure(format!("Taskyard, {count} agents"), &figures);
        last = Some(figures);
    }
    let Figures { rate, p99, .. } = last.unwrap();
    report::at_least("64 agents, against the echo server's best", rate / best_echo, 2.0, "x");
    report::within_ms("64 agents, p99", p99, 25.0);
}

pub async fn call_echo(wire: &mut Wire) {
    wire.call("echo", r#"{"text":"Done; the tests pass."}"#).await;
}

async fn connect_to_echo(url: &str) -> Wire {
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    let request = http().post(url).header("Accept", "application/json, text/event-stream");
    let request = request.json(&json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }));
    let response = request.send().await.unwrap().error_for_status().unwrap();
    let session = response.headers().get("mcp-session-id").map(|id| id.to_str().unwrap());
    Wire::open(url, &session.map(|id| format!("Mcp-Session-Id: {id}\r\n")).unwrap_or_default()).await
}
