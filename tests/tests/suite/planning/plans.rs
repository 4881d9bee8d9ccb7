//! `plan_task` and `split_tasks`.

use crate::queue::steps::*;

#[tokio::test]
async fn a_goal_without_subtasks_is_passed_over_until_it_is_split() {
    let project = Project::new().await;
    let plan = project.ok("plan_task", json!({ "content": "Ship the feature" })).await;
    assert_says(&plan["guidance"], "split_tasks");
    project.idle().await;
    project
        .ok("split_tasks", json!({ "taskId": plan["taskId"], "subtasks": [{ "title": "Only step" }] }))
        .await;
    project.complete(&project.claim().await).await;
    assert_eq!(project.status(text(&plan["ref"])).await, "completed");
}

#[tokio::test]
async fn a_markdown_list_becomes_subtasks_however_it_is_typed() {
    let project = Project::new().await;
    let lists = [
        "# Ship\n\n- Design\n- Code\n",
        "Ship\r\n* Design\r\n* Code\r\n",
        "Ship:\n1. Design\n2. Code",
        "Ship\n\n1) Design\n   - a detail\n\n2) Code\n\n```\n- not a task\n```",
        "Ship\n- [x] Think\n- [ ] Design\n- [ ] Code",
    ];
    for content in lists {
        let plan = project.ok("plan_task", json!({ "content": content })).await;
        assert_eq!(each(&plan["subtasks"], "title"), ["Design", "Code"], "{content}");
    }
}

#[tokio::test]
async fn a_plan_is_shown_similar_earlier_tasks_with_their_outcomes() {
    let (project, elsewhere) = (Project::new().await, Project::new().await);
    let earlier = project.add("Migrate the invoices table").await;
    project.finish(&earlier).await;
    project.add("Water plants").await;
    elsewhere.add("Migrate invoices").await;
    let plan = project.ok("plan_task", json!({ "content": "Migrate the customers table" })).await;
    assert_has(
        &plan["similar"],
        json!([{ "ref": earlier, "status": "completed", "result": format!("The result of {earlier}.") }]),
    );
}

#[tokio::test]
async fn a_split_without_subtasks_changes_nothing_and_gives_guidance() {
    let project = Project::new().await;
    let task = project.add(json!({ "title": "Big", "instructions": "The whole story" })).await;
    project.claim().await;
    let before = project.task(&task).await;
    let advice = project.ok("split_tasks", json!({ "taskId": task, "approach": "by layer" })).await;
    assert_has(
        &advice,
        json!({ "changed": false, "subtasks": [], "task": { "instructions": "The whole story" } }),
    );
    assert_says(&advice["guidance"], "by layer");
    assert_eq!(project.task(&task).await, before);
}

#[tokio::test]
async fn a_split_is_all_or_none() {
    let project = Project::new().await;
    let task = project.add("Big").await;
    project.claim().await;
    let subtasks = json!([{ "title": "Fine" }, { "title": "Broken", "dependsOn": ["no-such-key"] }]);
    assert_says(
        &project.err("split_tasks", json!({ "taskId": task, "subtasks": subtasks })).await,
        "no-such-key",
    );
    assert_has(&project.ok("get_project_stats", json!({})).await, json!({ "total": 1, "running": 1 }));
}

#[tokio::test]
async fn subtasks_nest_to_the_depth_limit() {
    for (settings, limit) in [(vec![], 5), (vec![("TASKYARD_MAX_TASK_DEPTH", "2")], 2)] {
        let server = InProcess::start(&settings).await;
        let admin = server.admin();
        let mut split = json!({ "taskId": admin.add("Root").await, "subtasks": ["Deeper"] });
        for _ in 0..limit {
            split["taskId"] = admin.ok("split_tasks", split.clone()).await["subtasks"][0]["id"].take();
        }
        assert_says(&admin.refused("split_tasks", split, "INVALID_PARAMS").await, &format!("{limit} levels"));
        admin.complete(&admin.claim().await).await;
        assert_eq!(admin.status("default/1").await, "completed");
    }
}

#[tokio::test]
async fn splitting_a_task_releases_ones_own_lease_but_not_anothers() {
    let project = Project::new().await;
    let (holder, other, task) =
        (project.agent("member").await, project.agent("member").await, project.add("Big").await);
    holder.claim().await;
    let split = json!({ "taskId": task, "subtasks": ["Part"] });
    other.refused("split_tasks", split.clone(), "CONFLICT").await;
    holder.ok("split_tasks", split).await;
    assert_has(&project.task(&task).await, json!({ "status": "blocked", "attempts": 0 }));
    assert_has(&holder.ok("whoami", json!({})).await, json!({ "leases": null }));
}

#[tokio::test]
async fn replanning_appends_by_default_and_never_removes_running_or_finished_work() {
    let project = Project::new().await;
    let plan = project
        .ok("plan_task", json!({ "content": "Goal", "subtasks": ["Finished", "Running", "Unstarted"] }))
        .await;
    let titles = async || {
        each(&project.ok("list_tasks", json!({ "parentId": plan["taskId"] })).await["tasks"], "title")
    };
    project.complete(&project.claim().await).await;
    project.claim().await;
    project.ok("split_tasks", json!({ "taskId": plan["taskId"], "subtasks": ["Appended"] })).await;

    let replan = json!({ "taskId": plan["taskId"], "subtasks": ["Fresh"], "mode": "replace" });
    let preview = project.ok("split_tasks", with(&replan, json!({ "dryRun": true }))).await;
    assert_eq!(titles().await, ["Finished", "Running", "Unstarted", "Appended"]);
    assert_eq!(project.ok("split_tasks", replan).await["removed"], preview["removed"]);
    assert_eq!(titles().await, ["Finished", "Running", "Fresh"]);
}

#[tokio::test]
async fn replanning_keeps_the_subtasks_that_the_new_plan_builds_on() {
    let project = Project::new().await;
    let plan = project.ok("plan_task", json!({ "content": "Goal", "subtasks": ["Kept", "Dropped"] })).await;
    let [kept, dropped] = [0, 1].map(|index| &plan["subtasks"][index]["ref"]);
    let subtasks = [json!({ "title": "Fresh", "dependsOn": [kept] })];
    let replan = json!({ "taskId": plan["taskId"], "subtasks": subtasks, "mode": "replace" });
    assert_eq!(project.ok("split_tasks", replan).await["removed"], json!([dropped]));
}
