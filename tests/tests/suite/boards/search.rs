//! Searching, sorting and paging.

use crate::queue::steps::*;

#[tokio::test]
async fn words_are_found_in_any_script() {
    let project = Project::new().await;
    let cases = [
        ("修复用户登录问题", "登录"),
        ("データベースの移行を計画する", "移行"),
        ("로그인을 수정합니다", "로그인"),
        ("แก้ไขการเข้าสู่ระบบ", "ระบบ"),
        ("Исправить ОШИБКУ входа", "ошибку"),
        ("إصلاح تسجيل الدخول", "تسجيل"),
        ("डेटाबेस सुधार करें", "सुधार"),
        ("Réparer le café", "CAFE"),
        ("Rotate the signing keys", "keys rotate"),
    ];
    let tasks = queue_tasks(&project, cases.len(), |n| json!({ "title": cases[n].0 })).await;
    project.add("录登 is another word").await;
    for ((_, query), task) in cases.iter().zip(tasks) {
        assert_eq!(project.listed(json!({ "query": query })).await, [task], "{query}");
    }
}

#[tokio::test]
async fn any_text_is_a_safe_query() {
    let project = Project::new().await;
    let task = project.add("Port foo-bar to C++ AND keep (some) user's text: NEAR 100%").await;
    for query in
        ["foo-bar", "C++", "AND", "(some", "user's", "text:", "NEAR(", "100%", "\"keep", "^port", "-keep"]
    {
        assert_eq!(project.listed(json!({ "query": query })).await, [&*task], "{query}");
    }
    for query in ["\"", "*", "()", "'; --", "title:missing", "port OR missing", "NOT port", "\\", "🙂"] {
        assert!(project.listed(json!({ "query": query })).await.is_empty(), "{query}");
    }
}

#[tokio::test]
async fn search_follows_edits() {
    let project = Project::new().await;
    let task = project.add(json!({ "title": "Apples", "instructions": "Pears" })).await;
    project.ok("update_task", json!({ "taskId": task, "title": "Plums" })).await;
    for (query, found) in [("apples", 0), ("plums", 1), ("pears", 1)] {
        assert_eq!(project.listed(json!({ "query": query })).await.len(), found, "{query}");
    }
}

#[tokio::test]
async fn every_sort_pages_by_cursor_through_each_task_once() {
    let project = Project::new().await;
    let task = |n: usize| {
        json!({
            "title": "Sorted",
            "priority": n % 5,
            "hold": n % 2 == 1,
            "dueAt": (!n.is_multiple_of(3)).then(|| format!("20{}-01-01T00:00:00Z", 60 - n / 2)),
        })
    };
    let tasks = queue_tasks(&project, 11, task).await;
    let sorts = [
        (json!({}), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        (json!({ "order": "desc" }), [10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
        (json!({ "sort": "due" }), [10, 8, 7, 4, 5, 2, 1, 0, 3, 6, 9]),
        (json!({ "sort": "due", "order": "desc" }), [1, 2, 4, 5, 7, 8, 10, 0, 3, 6, 9]),
        (json!({ "sort": "priority" }), [4, 9, 3, 8, 2, 7, 1, 6, 0, 5, 10]),
        (json!({ "sort": "priority", "order": "asc" }), [0, 5, 10, 1, 6, 2, 7, 3, 8, 4, 9]),
    ];
    for (sort, expected) in sorts {
        for query in ["", "sorted"] {
            let (mut seen, mut cursor) = (Vec::new(), json!(""));
            while !cursor.is_null() {
                let mut page = project
                    .ok("list_tasks", with(&sort, json!({ "query": query, "limit": 3, "cursor": cursor })))
                    .await;
                assert_eq!(page["total"], 11);
                seen.extend(each(&page["tasks"], "ref"));
                cursor = page["nextCursor"].take();
            }
            assert_eq!(seen, expected.map(|n| &*tasks[n]), "{sort} {query}");
        }
    }
}

#[tokio::test]
async fn a_filter_that_would_silently_mislead_is_read_as_meant_or_refused() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 2, |_| json!({ "title": "Tagged", "tags": ["web, design"] })).await;
    assert_eq!(project.listed(json!({ "tags": "design,web" })).await, tasks);

    let cursor = project.ok("list_tasks", json!({ "sort": "due", "limit": 1 })).await["nextCursor"].take();
    let refusal = project.err("list_tasks", json!({ "sort": "priority", "cursor": cursor })).await;
    assert!(refusal["message"].as_str().unwrap().starts_with("cursor:"));
    let refusal = project.err("list_events", json!({ "actor": "nobody-at-all" })).await;
    assert!(refusal["message"].as_str().unwrap().contains("no actor"));
}

#[tokio::test]
async fn a_boards_filters_hold_in_crowded_and_sparse_columns_alike() {
    let project = Project::new().await;
    let task = |n: usize| match n % 200 {
        0 => json!({ "title": "Needle", "tags": ["sharp", "thin"] }),
        _ => json!({ "title": "Hay", "tags": ["thin"] }),
    };
    let tasks = queue_tasks(&project, 600, task).await;
    project.claim().await;
    project.claim().await;
    for filter in [json!({ "query": "needle" }), json!({ "tags": ["thin", "sharp"] })] {
        let board = project.ok("get_board", filter).await;
        let [backlog, running] = [0, 1].map(|column| &board["columns"][column]);
        assert_eq!(each(&backlog["tasks"], "ref"), [&*tasks[200], &*tasks[400]]);
        assert_eq!(each(&running["tasks"], "ref"), [&*tasks[0]]);
        assert_eq!([&backlog["total"], &running["total"]], [2, 1]);
    }
}

#[tokio::test]
async fn a_cursor_keeps_its_place_while_earlier_tasks_leave_the_list() {
    let project = Project::new().await;
    let tasks = queue_tasks(&project, 4, plain_task).await;
    let first = project.ok("list_tasks", json!({ "status": "queued", "limit": 2 })).await;
    project.claim().await;
    assert_eq!(
        project.listed(json!({ "status": "queued", "cursor": first["nextCursor"] })).await,
        tasks[2..]
    );
}
