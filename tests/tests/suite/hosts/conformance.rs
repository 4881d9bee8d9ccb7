//! The official MCP conformance suite.

use std::sync::LazyLock;

use taskyard_tests::*;

/// The suite cannot send a key, so it calls a proxy that adds one.
static SERVER: LazyLock<(Proxy, Server)> = LazyLock::new(|| {
    let proxy = Proxy::to("");
    let server = Server::start(&[("TASKYARD_PUBLIC_URL", &proxy.url())]);
    proxy.retarget(&server.url(""));
    proxy.add_key(ADMIN_KEY);
    (proxy, server)
});

async fn assert_passes(revision: &str, scenarios: &[&str]) {
    for scenario in scenarios {
        let mut command = tool("node", "conformance");
        command.args(["server", "--url", &SERVER.0.endpoint.url("/mcp")]);
        command.args(["--spec-version", revision, "--scenario", scenario]);
        command.args(["--expected-failures", "tests/interop/conformance-baseline.yml"]);
        let report = Script::from(command).run().await;
        assert!(report.contains("SUCCESS"), "{scenario} checked nothing:\n{report}");
    }
}

#[tokio::test]
async fn revision_2025_11_25() {
    let scenarios = [
        "server-initialize",
        "ping",
        "tools-list",
        "dns-rebinding-protection",
        "resources-list",
        "prompts-list",
    ];
    assert_passes("2025-11-25", &scenarios).await;
}

#[tokio::test]
async fn revision_2026_07_28() {
    let scenarios = [
        "server-stateless",
        "tools-list",
        "http-header-validation",
        "dns-rebinding-protection",
        "caching",
        "server-sse-multiple-streams",
        "resources-list",
        "prompts-list",
        "sep-2164-resource-not-found",
        "input-required-result-unsupported-methods",
    ];
    assert_passes("2026-07-28", &scenarios).await;
}
