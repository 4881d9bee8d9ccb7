//! The ranges, defaults and required arguments that TaskDriver documents.

use super::steps::*;

async fn assert_range(
    client: &Client,
    tool: &str,
    (least, most): (i64, i64),
    arguments: impl Fn(i64) -> Value,
) {
    let client = client.at("/mcp/taskdriver");
    for inside in [least, most] {
        client.ok(tool, arguments(inside)).await;
    }
    for outside in [least - 1, most + 1] {
        let error = client.refused(tool, arguments(outside), "INVALID_PARAMS").await;
        assert_says(&error, &format!("{least} to {most}"));
    }
}

#[tokio::test]
async fn a_projects_settings_keep_to_their_ranges() {
    let project = Project::new().await;
    let ranges = [
        ("defaultMaxRetries", (0, 10)),
        ("defaultLeaseDurationMinutes", (1, 1440)),
        ("reaperIntervalMinutes", (1, 60)),
    ];
    for (setting, range) in ranges {
        assert_range(
            &project,
            "create_project",
            range,
            |n| json!({ "name": unique("ranged"), "config": { setting: n } }),
        )
        .await;
        assert_range(&project, "update_project", range, |n| json!({ "config": { setting: n } })).await;
    }
}

#[tokio::test]
async fn a_types_settings_keep_to_their_ranges() {
    let project = Project::new().await;
    for (setting, range) in [("maxRetries", (0, 10)), ("leaseDurationMinutes", (1, 1440))] {
        assert_range(&project, "create_task_type", range, |n| json!({ "name": unique("type"), setting: n }))
            .await;
    }
    let plain = project.ok("create_task_type", json!({ "name": "plain" })).await;
    assert_eq!(plain["taskType"]["duplicateHandling"], "allow");
}

#[tokio::test]
async fn limits_and_extensions_keep_to_their_ranges() {
    let project = Project::new().await;
    let task = project.add("Long work").await;
    project.claim().await;
    assert_range(&project, "list_projects", (1, 100), |n| json!({ "limit": n })).await;
    assert_range(&project, "list_tasks", (1, 1000), |n| json!({ "limit": n })).await;
    assert_range(
        &project,
        "extend_task_lease",
        (1, 1440),
        |n| json!({ "taskId": task, "extensionMinutes": n }),
    )
    .await;
    for tool in ["list_projects", "list_tasks"] {
        assert_says(&project.refused(tool, json!({ "offset": -1 }), "INVALID_PARAMS").await, "offset");
    }
}

#[tokio::test]
async fn a_list_holds_a_hundred_tasks_by_default() {
    let project = Project::new().await;
    queue_tasks(&project, 101, plain_task).await;
    let page = project.ok("list_tasks", json!({})).await;
    assert_eq!((items(&page["tasks"]).len(), &page["total"]), (100, &json!(101)));
}

#[tokio::test]
async fn names_hold_only_letters_digits_hyphens_and_underscores() {
    let project = Project::new().await;
    for tool in ["create_project", "create_task_type"] {
        project.ok(tool, json!({ "name": unique("Az09-_") })).await;
        for name in ["two words", "a/b", "dot.ted", "naïve", ""] {
            assert_says(&project.refused(tool, json!({ "name": name }), "INVALID_PARAMS").await, "name");
        }
    }
}

#[tokio::test]
async fn a_word_outside_its_set_is_refused_with_the_valid_ones() {
    let project = Project::new().await;
    let cases = [
        ("list_projects", json!({ "status": "dormant" }), "closed"),
        ("update_project", json!({ "status": "all" }), "closed"),
        ("list_tasks", json!({ "status": "dormant" }), "running"),
        ("create_task_type", json!({ "name": "t", "duplicateHandling": "merge" }), "ignore"),
    ];
    for (tool, arguments, valid) in cases {
        assert_says(&project.refused(tool, arguments, "INVALID_PARAMS").await, valid);
    }
}

#[tokio::test]
async fn a_missing_argument_is_named() {
    let project = Project::new().await;
    let cases = [
        ("create_project", "name"),
        ("create_task_type", "name"),
        ("create_task", "instructions"),
        ("get_task", "taskId"),
        ("complete_task", "leaseId"),
        ("fail_task", "error"),
        ("extend_task_lease", "taskId"),
    ];
    for (tool, missing) in cases {
        assert_says(&project.refused(tool, json!({}), "INVALID_PARAMS").await, missing);
    }
}
