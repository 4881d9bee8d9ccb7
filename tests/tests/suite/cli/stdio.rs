//! `taskyard stdio`.

use std::io::Write;
use std::process::Stdio;

use taskyard_tests::*;

use super::support::{Shell, agent, run, task};

fn replies(shell: &Shell, request: &Value) -> Vec<Value> {
    let ran = run(&mut shell.command("stdio"), &format!("{request}\n"));
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[tokio::test]
async fn the_official_sdk_works_through_the_bridge() {
    let (project, home) = (Project::new().await, scratch_dir());
    let script = project.server.script("tests/interop/stdio.js").arg(taskyard_path());
    let script =
        ["stdio", "--toolset", "worker", "--project", &project.name].into_iter().fold(script, Script::arg);
    let key = agent(&project, "member").await.key;
    script.env("TASKYARD_API_KEY", key).env("XDG_CONFIG_HOME", home.path()).run().await;
    assert_eq!(task(&project, 1).await["result"], "Über stdio");
}

#[tokio::test]
async fn a_client_of_the_newest_revision_needs_no_handshake() {
    let project = Project::new().await;
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (method, mut params) in [
        ("server/discover", json!({})),
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "list_tasks" })),
    ] {
        params["_meta"] = meta.clone();
        let request = json!({ "jsonrpc": "2.0", "id": "a", "method": method, "params": params });
        let direct =
            project.post(&request).header("mcp-protocol-version", "2026-07-28").header("mcp-method", method);
        let direct: Value =
            direct.header("mcp-name", "list_tasks").send().await.unwrap().json().await.unwrap();
        assert_eq!(direct["result"]["resultType"], "complete", "{direct}");
        assert_eq!(replies(&Shell::of(&project), &request), [direct]);
    }
}

#[tokio::test]
async fn a_wrong_key_is_an_error_that_the_client_can_show() {
    let shell = Shell::of(&Server::shared().client("not-a-key"));
    let reply = &replies(&shell, &json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/list" }))[0];
    assert_eq!(reply["id"], 7);
    assert!(reply["error"]["message"].as_str().unwrap().contains("TASKYARD_API_KEY"), "{reply}");
}

#[tokio::test]
async fn a_cancelled_call_gets_no_answer_and_the_bridge_goes_on() {
    let project = Project::new().await;
    let mut command = Shell::of(&project).command("stdio");
    let mut bridge =
        command.current_dir(root()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let claim = json!({ "name": "get_next_task", "arguments": { "waitSeconds": 1 } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": claim }),
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "ping" }),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    bridge.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let only_reply: Value = serde_json::from_slice(&bridge.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(only_reply["id"], 2);
}
