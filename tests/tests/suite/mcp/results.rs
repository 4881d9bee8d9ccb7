//! The shape and size of results.

use super::wire::*;
use crate::queue::steps::*;

#[tokio::test]
async fn the_text_block_is_the_structured_result_as_compact_json() {
    let project = Project::new().await;
    project.add("Shown twice").await;
    let result = raw_call(&project, "list_tasks", json!({})).await;
    assert!(result["structuredContent"].is_object());
    assert_eq!(
        result["content"],
        json!([{ "type": "text", "text": result["structuredContent"].to_string() }])
    );
}

#[tokio::test]
async fn an_error_is_text_only() {
    let result = raw_call(&Server::shared().admin(), "get_task", json!({ "taskId": "nowhere/1" })).await;
    assert_has(&result, json!({ "isError": true, "structuredContent": null }));
    let body: Value = text(&result["content"][0]["text"]).parse().unwrap();
    assert_has(&body["error"], json!({ "code": "TASK_NOT_FOUND", "details": {} }));
    assert_says(&body["error"]["message"], "nowhere/1");
}

#[tokio::test]
async fn empty_fields_are_left_out() {
    let project = Project::new().await;
    let task = project.add("Bare").await;
    for reply in [project.task(&task).await, project.claim().await] {
        for empty in [":null", ":[]", ":{}", ":\"\""] {
            assert_omits(&reply, empty);
        }
    }
}

#[tokio::test]
async fn a_long_list_is_cut_into_pages_unless_the_caller_sets_a_limit() {
    let project = Project::new().await;
    let tasks =
        queue_tasks(&project, 60, |n| json!({ "title": n, "instructions": "word ".repeat(400) })).await;
    let (mut seen, mut cursor) = (Vec::new(), json!(""));
    while !cursor.is_null() {
        let mut page =
            project.ok("list_tasks", json!({ "fields": ["instructions"], "cursor": cursor })).await;
        assert_bounded(&page);
        seen.extend(each(&page["tasks"], "ref"));
        cursor = page["nextCursor"].take();
    }
    assert_eq!(seen, tasks);
    assert_eq!(project.listed(json!({ "fields": ["instructions"], "limit": 60 })).await, tasks);
}

#[tokio::test]
async fn a_long_text_is_cut_and_can_be_paged_whole() {
    let project = Project::new().await;
    let long: String = (0..8000).map(|line| format!("\"{line}\" 行\n")).collect();
    let task = project.add(json!({ "title": "Long", "instructions": long })).await;
    let short = project.ok("get_task", json!({ "taskId": task })).await;
    assert_bounded(&short);
    assert_says(&short["cut"], "field");

    let (mut whole, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let mut page = project
            .ok("get_task", json!({ "taskId": task, "field": "instructions", "offset": offset }))
            .await;
        assert_bounded(&page);
        whole += text(&page["text"]);
        offset = page["nextOffset"].take();
    }
    assert!(whole == long, "the pages do not add up to the text");
}

#[tokio::test]
async fn every_read_stays_within_the_bound_when_all_texts_are_long() {
    let long = "\"long\" ".repeat(20_000);
    let project = Project::with(json!({ "description": long[..4000], "instructions": long[..12_000] })).await;
    project.ok("init_project_rules", json!({ "rules": { "notes": [long[..5000]] } })).await;
    project.ok("create_task_type", json!({ "name": "long", "template": long })).await;
    let task = project
        .add(json!({ "typeId": "long", "instructions": long, "criteria": vec![&long[..2000]; 50] }))
        .await;
    project.ok("add_comment", json!({ "taskId": task, "body": long })).await;
    let claim = project.claim().await;
    project
        .ok(
            "complete_task",
            json!({ "leaseId": claim["leaseId"], "result": long, "outputs": { "log": long } }),
        )
        .await;

    let mut oversized = Vec::new();
    let reads = [
        ("get_task", json!({ "taskId": task, "include": ["all"] })),
        ("list_tasks", json!({ "fields": ["instructions", "result", "outputs", "criteria"] })),
        ("list_comments", json!({ "taskId": task })),
        ("list_events", json!({})),
        ("list_task_types", json!({})),
        ("get_project", json!({})),
        ("get_project_detail", json!({})),
    ];
    for (tool, arguments) in reads {
        let size = project.ok(tool, arguments).await.to_string().chars().count();
        oversized.extend((size > 25_000).then_some((tool, size)));
    }
    assert_bounded(&claim);
    assert_eq!(oversized, []);
}
