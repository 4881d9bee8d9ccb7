use reqwest::Method;
use taskyard_tests::{Host, Server, json};

use super::worker::workerd_cpu;
use super::{top_up, typical_task};
use crate::load::median;
use crate::{Scale, report};

const ALLOWED_MS: f64 = 10.0;

pub async fn run(scale: Scale) {
    let server = Server::start_on(Host::Worker, &[]);
    let project = server.project().await;
    top_up(&project, 1000).await;
    let judge = async |label: String, work: &dyn Fn() -> reqwest::RequestBuilder| {
        let cpu = median(if scale.smoke { 1 } else { 9 }, async || {
            let before = workerd_cpu(&server);
            let reply = work().send().await.unwrap().error_for_status().unwrap().text().await.unwrap();
            assert!(!reply.contains(r#""isError":true"#), "{label}: {reply:.300}");
            workerd_cpu(&server) - before
        });
        let cpu = cpu.await;
        report::within_ms(label, cpu, ALLOWED_MS);
    };
    let rpc = |method, params| project.post(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));

    judge("tools/list, all of them".into(), &|| rpc("tools/list", json!({}))).await;
    for count in [10, 100, 1000] {
        let refs: Vec<_> = (1..=count).map(|number| format!("{}/{number}", project.name)).collect();
        for (tool, arguments) in [
            ("create_tasks", json!({ "tasks": (0..count).map(typical_task).collect::<Vec<_>>() })),
            ("list_tasks", json!({ "limit": count })),
            ("bulk_update", json!({ "action": "edit", "taskIds": refs, "set": { "priority": "low" } })),
        ] {
            let call = json!({ "name": tool, "arguments": arguments });
            judge(format!("{tool}, {count} tasks"), &|| rpc("tools/call", call.clone())).await;
        }
    }
    let name = &project.name;
    for (page, path) in [
        ("the board", format!("/projects/{name}")),
        ("the list", format!("/projects/{name}/list")),
        ("a task's page", format!("/tasks/{name}/1")),
        ("the inbox", "/inbox".into()),
        ("a page of an export", format!("/api/projects/{name}/export/tasks")),
    ] {
        judge(page.into(), &|| project.request(Method::GET, &path)).await;
    }
}
