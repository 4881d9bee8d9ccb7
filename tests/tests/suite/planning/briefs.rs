//! What a claim hands over.

use crate::queue::steps::*;

#[tokio::test]
async fn a_brief_holds_all_that_the_work_needs_and_marks_what_others_wrote() {
    let project = Project::with(json!({ "instructions": "Keep commits small" })).await;
    let subtasks = json!([
        { "key": "schema", "title": "Schema" },
        {
            "title": "Storage",
            "instructions": "Add the queries",
            "criteria": ["Tests pass"],
            "dependsOn": ["schema"],
        },
    ]);
    let plan = project
        .ok("plan_task", json!({ "content": "Shorten links\n\nFor the sales team.", "subtasks": subtasks }))
        .await;
    let first = project.claim().await;
    project
        .ok(
            "complete_task",
            json!({ "leaseId": first["leaseId"], "result": "Two tables", "outputs": { "file": "001.sql" } }),
        )
        .await;
    project.ok("add_comment", json!({ "taskId": plan["subtasks"][1]["id"], "body": "Mind the index" })).await;

    assert_has(
        &project.claim().await,
        json!({
            "task": { "title": "Storage", "instructions": "Add the queries", "criteria": ["Tests pass"] },
            "projectInstructions": "Keep commits small",
            "fromOthers": {
                "goals": [{ "instructions": "Shorten links\n\nFor the sales team." }],
                "dependencies": [{
                    "ref": ref_of(&first),
                    "result": "Two tables",
                    "outputs": { "file": "001.sql" },
                }],
                "comments": [{ "text": "Mind the index" }],
            },
            "cut": null,
        }),
    );
}

#[tokio::test]
async fn a_brief_hides_a_dependency_in_a_project_that_the_key_does_not_reach() {
    let (project, secret) = (Project::new().await, Project::new().await);
    let limited =
        Actor::new(&project, json!({ "name": unique("limited"), "projects": [project.name] })).await;
    let hidden = secret.add("Classified").await;
    let task = project.add(json!({ "title": "Open", "dependsOn": [hidden] })).await;
    let refusal = limited.refused("execute_task", json!({ "taskId": task }), "DEPENDENCY_CONFLICT").await;
    secret.finish(&hidden).await;
    for reply in [refusal, limited.claim().await] {
        assert_says(&reply, "hidden");
        assert_omits(&reply, &hidden);
        assert_omits(&reply, "Classified");
    }
}

#[tokio::test]
async fn a_thousand_dependencies_and_a_thousand_comments_give_a_bounded_brief_that_says_what_it_cut() {
    let project = Project::new().await;
    let dependencies = queue_tasks(&project, 1000, plain_task).await;
    let task = project
        .add(json!({ "title": "Gather", "instructions": "Sum it all up", "dependsOn": dependencies }))
        .await;
    let long = "Many \"words\". ".repeat(40);
    for chunk in dependencies.chunks(20) {
        let contribute = async |dependency: &String| {
            project
                .ok("update_task", json!({ "taskId": dependency, "status": "completed", "result": long }))
                .await;
            project.ok("add_comment", json!({ "taskId": task, "body": long })).await;
        };
        futures::future::join_all(chunk.iter().map(contribute)).await;
    }
    let brief = project.claim().await;
    assert_bounded(&brief);
    assert_has(&brief["task"], json!({ "ref": task, "instructions": "Sum it all up" }));
    for (part, tool) in [("dependencies", "list_dependencies"), ("comments", "list_comments")] {
        assert_says(&brief["fromOthers"][part], "Many");
        assert_says(&brief["cut"], tool);
        assert_eq!(
            items(&project.ok(tool, json!({ "taskId": task, "limit": 1000 })).await[part]).len(),
            1000
        );
    }
}

/// The script makes a 12-task plan in one call, and checks that each brief holds its dependencies' results.
#[tokio::test]
async fn a_finished_task_costs_two_calls_or_one_and_at_most_370_tokens() {
    // With `next`, the first claim is the one extra call among the twelve.
    for (style, calls) in [("claim", 2.0), ("next", 1.08)] {
        let url = Project::new().await.at("/mcp").mcp_url();
        let printed = Server::shared().script("tests/bench/tokens.js").arg(url).arg(style).run().await;
        let cost: Value = printed.parse().unwrap();
        println!("{style}: {cost}");
        assert_eq!(cost["calls"].as_f64(), Some(calls));
        assert!(cost["tokens"].as_f64().unwrap() <= 370.0, "{style}: {cost}");
    }
}
