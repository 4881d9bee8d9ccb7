//! `verify_task`.

use super::review::passing;
use crate::queue::steps::*;

async fn claimed() -> (Project, String) {
    let project = Project::new().await;
    let task =
        project.add(json!({ "title": "Endpoint", "criteria": ["It answers 200", "It is documented"] })).await;
    project.claim().await;
    (project, task)
}

#[tokio::test]
async fn a_criterion_without_evidence_is_not_verified_and_the_reply_shows_the_call_to_make() {
    let (project, task) = claimed().await;
    let partial = json!([{ "criterion": "It answers 200", "evidence": "curl showed it" }]);
    let mut reply = Value::Null;
    for criteria in [
        json!([]),
        json!(["It answers 200", "It is documented"]),
        json!([{ "evidence": " " }, { "passed": true }]),
        partial,
    ] {
        reply = project.ok("verify_task", json!({ "taskId": task, "criteria": criteria })).await;
        assert_has(&reply, json!({ "verified": false, "task": { "status": "running" } }));
        assert_says(&reply["issues"], "It is documented");
    }
    let (tool, mut arguments) = (text(&reply["nextCall"]["tool"]), reply["nextCall"]["arguments"].clone());
    assert_eq!(project.ok(tool, arguments.clone()).await["verified"], false);

    arguments["criteria"][1]["evidence"] = json!("The manual has a section");
    assert_has(
        &project.ok(tool, arguments).await,
        json!({ "verified": true, "task": { "status": "completed" } }),
    );
    let record = project.ok("list_events", json!({ "taskId": task, "kind": "task_verified" })).await;
    assert_eq!(
        each(&record["events"][0]["data"]["criteria"], "evidence"),
        ["curl showed it", "The manual has a section"]
    );
}

#[tokio::test]
async fn evidence_for_other_criteria_does_not_stand_for_the_tasks_own() {
    let (project, task) = claimed().await;
    let easier = json!([
        { "criterion": "It compiles", "evidence": "It does" },
        { "criterion": "It is short", "evidence": "It is" },
    ]);
    assert_eq!(
        project.ok("verify_task", json!({ "taskId": task, "criteria": easier })).await["verified"],
        false
    );
}

#[tokio::test]
async fn a_failing_verdict_returns_the_task_with_its_issues_in_the_next_brief() {
    let (project, task) = claimed().await;
    let verdict = json!({
        "taskId": task,
        "criteria": [{ "passed": false, "evidence": "It gave 500" }],
        "issues": ["Handle an empty body"],
    });
    assert_has(
        &project.ok("verify_task", verdict).await,
        json!({ "verified": false, "task": { "status": "queued" } }),
    );
    let brief = project.claim().await;
    assert_says(&brief["fromOthers"]["feedback"], "Handle an empty body");
    assert_says(&brief["fromOthers"]["feedback"], "It gave 500");
}

#[tokio::test]
async fn completing_a_cancelled_task_does_not_reopen_it() {
    let project = Project::new().await;
    let task = project.add("Called off").await;
    project.transition(&task, "cancel").await;
    project.refused("verify_task", passing(json!({ "taskId": task })), "INVALID_TRANSITION").await;
    project
        .refused("update_task", json!({ "taskId": task, "status": "completed" }), "INVALID_TRANSITION")
        .await;
    assert_eq!(project.status(&task).await, "cancelled");
}

#[tokio::test]
async fn the_call_to_make_keeps_the_result_and_meets_a_criterion_that_is_listed_twice() {
    let project = Project::new().await;
    let task = project.add(json!({ "title": "Twice", "criteria": ["Tests pass", "tests pass."] })).await;
    project.claim().await;
    let mut reply = project.ok("verify_task", json!({ "taskId": task, "result": "Kept" })).await;
    let mut arguments = reply["nextCall"]["arguments"].take();
    for check in arguments["criteria"].as_array_mut().unwrap() {
        check["evidence"] = json!("41 passed");
    }
    project.ok("verify_task", arguments).await;
    assert_has(&project.task(&task).await, json!({ "status": "completed", "result": "Kept" }));
}

#[tokio::test]
async fn a_long_result_is_asked_for_again_and_not_repeated() {
    let project = Project::new().await;
    let task = project.add("Wordy").await;
    project.claim().await;
    let reply = project.ok("verify_task", json!({ "taskId": task, "result": "word ".repeat(10_000) })).await;
    assert_eq!(reply["nextCall"]["arguments"].get("result"), None);
    assert!(text(&reply["issues"][1]).starts_with("Give result again"), "{reply}");
}
