//! `taskyard stdio`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use taskyard_tests::*;

use super::support::{Shell, agent, task};

/// Its input stays open until its answer is read, since it waits only briefly for answers after that.
struct Bridge {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Bridge {
    fn start(shell: &Shell) -> Self {
        let mut child = shell
            .command("stdio")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, request: &Value) -> Value {
        self.send(request);
        self.output.next().unwrap().unwrap().parse().unwrap()
    }

    fn assert_ends_in_silence(mut self) {
        assert!(self.child.wait().unwrap().success());
        assert_eq!(self.output.next().transpose().unwrap(), None);
    }
}

fn only_reply(shell: &Shell, request: &Value) -> Value {
    let mut bridge = Bridge::start(shell);
    let reply = bridge.ask(request);
    bridge.assert_ends_in_silence();
    reply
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
        assert_eq!(only_reply(&Shell::of(&project), &request), direct);
    }
}

#[tokio::test]
async fn a_wrong_key_is_an_error_that_the_client_can_show() {
    let shell = Shell::of(&Server::shared().client("not-a-key"));
    let reply = only_reply(&shell, &json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/list" }));
    assert_eq!(reply["id"], 7);
    assert!(reply["error"]["message"].as_str().unwrap().contains("TASKYARD_API_KEY"), "{reply}");
}

#[tokio::test]
async fn a_cancelled_call_gets_no_answer_and_the_bridge_goes_on() {
    let project = Project::new().await;
    let shell = Shell::of(&project);
    let mut bridge = Bridge::start(&shell);
    let claim = json!({ "name": "get_next_task", "arguments": { "waitSeconds": 45 } });
    bridge.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": claim }));
    bridge.send(
        &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }),
    );
    assert_eq!(bridge.ask(&json!({ "jsonrpc": "2.0", "id": 2, "method": "ping" }))["id"], 2);
    // It would answer the claim, if that were still waiting.
    queue_tasks(&project, 1, plain_task).await;
    bridge.assert_ends_in_silence();
}
