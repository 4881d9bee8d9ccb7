//! The stated limits: input at one is taken, and input past it is refused by name.

use super::wire::*;
use crate::queue::steps::*;

const KIB: usize = 1024;

#[tokio::test]
async fn a_text_may_hold_256_kib() {
    let project = Project::new().await;
    let (most, too_much) = ("x".repeat(256 * KIB), "x".repeat(256 * KIB + 1));
    let task = project.add(json!({ "title": "Long", "instructions": most })).await;
    let lease = project.claim().await["leaseId"].take();
    let calls = [
        ("create_task", json!({ "instructions": too_much })),
        ("create_task", json!({ "title": "A", "variables": { "a": most, "b": most } })),
        ("add_comment", json!({ "taskId": task, "body": too_much })),
        ("complete_task", json!({ "leaseId": lease, "result": too_much })),
        ("fail_task", json!({ "leaseId": lease, "error": too_much })),
    ];
    for (tool, arguments) in calls {
        assert_says(&project.refused(tool, arguments, "TOO_LARGE").await, "256 KiB");
    }
    assert_has(&project.ok("get_project_stats", json!({})).await, json!({ "total": 1, "running": 1 }));
}

#[tokio::test]
async fn a_call_may_make_a_thousand_tasks() {
    let project = Project::new().await;
    let tasks = |count| json!({ "tasks": (0..count).map(plain_task).collect::<Vec<_>>() });
    assert_says(&project.err("create_tasks", tasks(1001)).await, "1000");
    project.ok("create_tasks", tasks(1000)).await;
    assert_eq!(project.ok("get_project_stats", json!({})).await["total"], 1000);
}

#[tokio::test]
async fn a_body_may_hold_8_mib() {
    let admin = Server::shared().admin();
    let padded = |size: usize| {
        let ping = message("ping", json!({})).to_string();
        admin.post(&json!(null)).body(format!("{ping}{}", " ".repeat(size - ping.len())))
    };
    assert_eq!(answer(padded(8 * KIB * KIB)).await.0, 200);
    let (status, reply) = answer(padded(8 * KIB * KIB + 1)).await;
    assert_eq!(status, 413);
    assert_says(&reply, "8 MiB");
}

#[tokio::test]
async fn json_may_nest_64_levels() {
    let project = Project::new().await;
    let task = project.add("Deep").await;
    let lease = project.claim().await["leaseId"].take();
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    let error = project
        .refused("complete_task", json!({ "leaseId": lease, "result": nested(65) }), "TOO_LARGE")
        .await;
    assert_says(&error, "64");
    project.ok("complete_task", json!({ "leaseId": lease, "result": nested(64) })).await;
    assert_eq!(project.task(&task).await["result"], nested(64));

    let bottomless =
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"a":{}"#, "[".repeat(100_000));
    assert_eq!(refusal(project.post(&json!(null)).body(bottomless)).await, (400, -32700));
}

#[tokio::test]
async fn a_small_template_cannot_render_to_a_huge_text() {
    let project = Project::new().await;
    project.ok("create_task_type", json!({ "name": "echo", "template": "{{a}}".repeat(10_000) })).await;
    let task = json!({ "typeId": "echo", "variables": { "a": "x".repeat(100 * KIB) } });
    project.refused("create_task", task, "TOO_LARGE").await;
}
