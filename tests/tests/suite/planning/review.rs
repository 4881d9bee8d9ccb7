//! Who may approve, under each kind of review.

use reqwest::Method;

use crate::queue::steps::*;

pub struct Submitted {
    pub project: Project,
    pub worker: Actor,
    pub task: String,
    claim: Value,
}

impl Submitted {
    pub async fn under(review: &str) -> Self {
        let project = Project::with(json!({ "config": { "review": review } })).await;
        let (worker, task) = (project.agent("member").await, project.add("Checked").await);
        let claim = worker.claim().await;
        assert_eq!(worker.complete(&claim).await["status"], "review");
        Self { project, worker, task, claim }
    }
}

pub fn passing(naming: Value) -> Value {
    with(&naming, json!({ "criteria": [{ "evidence": "I ran it" }] }))
}

async fn claim_review(client: &Client) -> Result<Value, Value> {
    client.call("get_next_task", json!({ "state": "review" })).await
}

/// Calls the REST API as the admin, signed in with a browser.
async fn in_person(project: &Project, method: Method, path: &str, body: Value) -> Value {
    let server = &project.server;
    let sign_in = http().post(server.url("/sign-in")).header("Origin", server.url(""));
    let sign_in =
        sign_in.header("Content-Type", "application/x-www-form-urlencoded").body(format!("key={ADMIN_KEY}"));
    let signed_in = sign_in.send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let request =
        http().request(method, server.url(path)).header("Cookie", cookie).header("Origin", server.url(""));
    request.json(&body).send().await.unwrap().json().await.unwrap()
}

#[tokio::test]
async fn agent_review_needs_another_name_on_any_credential() {
    let Submitted { worker, task, claim, .. } = Submitted::under("agent").await;
    let same_name = json!({ "agentName": claim["agentName"] });
    worker
        .refused("verify_task", passing(with(&same_name, json!({ "taskId": task }))), "PERMISSION_DENIED")
        .await;
    worker
        .refused("get_next_task", with(&same_name, json!({ "state": "review" })), "NO_TASKS_AVAILABLE")
        .await;

    let review = claim_review(&worker).await.unwrap();
    assert_eq!(
        worker.ok("verify_task", passing(json!({ "leaseId": review["leaseId"] }))).await["task"]["status"],
        "completed"
    );
}

#[tokio::test]
async fn a_peer_claims_the_review_sees_the_work_and_its_approval_frees_dependents() {
    let Submitted { project, worker, task, .. } = Submitted::under("peer").await;
    let (peer, dependent) =
        (project.agent("worker").await, project.add(json!({ "title": "After", "dependsOn": [task] })).await);
    assert_has(&peer.idle().await, json!({ "review": 1, "blocked": 1 }));
    claim_review(&worker).await.unwrap_err();

    let review = claim_review(&peer).await.unwrap();
    assert_has(
        &review,
        json!({
            "task": { "status": "review" },
            "fromOthers": { "result": format!("The result of {task}.") },
        }),
    );
    claim_review(&project).await.unwrap_err();
    assert_says(&peer.err("complete_task", json!({ "leaseId": review["leaseId"] })).await, "verify_task");
    peer.ok("verify_task", passing(json!({ "leaseId": review["leaseId"] }))).await;
    assert_has(&project.task(&task).await, json!({ "status": "completed", "attempts": 1 }));
    assert_eq!(project.status(&dependent).await, "queued");
}

#[tokio::test]
async fn a_review_lease_that_lapses_leaves_the_task_in_review_and_spends_no_attempt() {
    let (server, project) = on_a_clock(json!({ "review": "agent", "defaultMaxRetries": 0 })).await;
    let task = project.add("Checked").await;
    project.finish(&task).await;
    claim_review(&project).await.unwrap();
    server.advance(minutes(31));
    project.release(&claim_review(&project).await.unwrap()).await;
    assert_has(&project.task(&task).await, json!({ "status": "review", "attempts": 1 }));
}

#[tokio::test]
async fn three_rejections_park_the_task_for_a_person() {
    let Submitted { project, worker, task, .. } = Submitted::under("peer").await;
    let peer = project.agent("worker").await;
    let reject = async || {
        let lease = claim_review(&peer).await.unwrap()["leaseId"].take();
        peer.ok("verify_task", json!({ "leaseId": lease, "issues": ["Still slow"] })).await["task"].take()
    };
    for _ in 0..2 {
        assert_eq!(reject().await["status"], "queued");
        let again = worker.claim().await;
        assert_says(&again["fromOthers"]["feedback"], "Still slow");
        worker.complete(&again).await;
    }
    assert_has(
        &reject().await,
        json!({ "status": "waiting", "url": project.server.url(&format!("/tasks/{task}")) }),
    );
    worker.idle().await;
}

#[tokio::test]
async fn human_review_takes_a_browser_sign_in_and_not_even_the_admins_key() {
    let Submitted { project, task, .. } = Submitted::under("human").await;
    claim_review(&project).await.unwrap_err();
    let verdict = passing(json!({ "taskId": task }));
    let refusal = project.refused("verify_task", verdict.clone(), "PERMISSION_DENIED").await;
    assert_eq!(refusal["details"]["url"], project.server.url(&format!("/tasks/{task}")));
    assert_eq!(
        project.request(Method::POST, "/api/verdicts").json(&verdict).send().await.unwrap().status(),
        403
    );

    assert_has(
        &in_person(&project, Method::POST, "/api/verdicts", verdict).await,
        json!({ "task": { "status": "completed" } }),
    );
}

#[tokio::test]
async fn a_person_can_lower_review_and_edit_the_criteria() {
    let Submitted { project, worker, task, .. } = Submitted::under("human").await;
    let path = format!("/api/tasks/{}", text(&project.task(&task).await["id"]));
    in_person(&project, Method::PUT, &path, json!({ "review": "none", "criteria": ["Easier"] })).await;
    assert_has(&project.task(&task).await, json!({ "review": null, "criteria": ["Easier"] }));
    assert_eq!(worker.transition(&task, "approve").await["status"], "completed");
}

#[tokio::test]
async fn review_is_copied_when_a_task_is_made_and_reopening_resets_approval() {
    let project = Project::new().await;
    let before = project.add("Before").await;
    project.ok("update_project", json!({ "config": { "review": "peer" } })).await;
    let (worker, after) = (project.agent("worker").await, project.add("After").await);
    assert_eq!(worker.finish(&before).await["status"], "completed");
    for (tool, arguments) in
        [("retry_task", json!({})), ("transition_task", json!({ "transition": "reopen" }))]
    {
        assert_eq!(worker.finish(&after).await["status"], "review");
        project.transition(&after, "approve").await;
        project.ok(tool, with(&arguments, json!({ "taskId": after }))).await;
    }
    assert_eq!(worker.finish(&after).await["status"], "review");
}

#[tokio::test]
async fn reviews_that_give_no_verdict_take_turns_and_then_wait_for_a_person() {
    let (server, project) = on_a_clock(json!({ "review": "agent" })).await;
    let tasks = [project.add("First").await, project.add("Second").await];
    for task in &tasks {
        project.finish(task).await;
    }
    for turn in 0..20 {
        server.advance(minutes(1));
        let review = claim_review(&project).await.unwrap();
        assert_eq!(ref_of(&review), tasks[turn % 2]);
        match turn % 3 {
            0 => drop(project.fail(&review).await),
            1 => drop(project.release(&review).await),
            _ => {
                server.advance(minutes(31));
                project.ok("cleanup_expired_leases", json!({})).await;
            }
        }
    }
    assert_eq!(project.listed(json!({ "status": "parked" })).await, tasks);
    assert_eq!(claim_review(&project).await.unwrap_err()["details"]["waiting"], 2);

    project.ok("verify_task", json!({ "taskId": tasks[0], "issues": ["Untested"] })).await;
    assert_eq!(project.status(&tasks[0]).await, "queued");
    project.ok("retry_task", json!({ "taskId": tasks[1] })).await;
    assert_has(&project.task(&tasks[1]).await, json!({ "status": "review", "attempts": 1 }));
    assert_eq!(project.fail(&claim_review(&project).await.unwrap()).await["status"], "review");
}

#[tokio::test]
async fn a_review_that_is_put_off_is_offered_again_when_its_time_comes() {
    let (server, project) = on_a_clock(json!({ "review": "agent" })).await;
    let task = project.add("Checked").await;
    project.finish(&task).await;
    assert_says(&project.refused("get_next_task", json!({}), "NO_TASKS_AVAILABLE").await, "reviewers claim");
    let lease = claim_review(&project).await.unwrap()["leaseId"].take();
    let released = project.ok("release_task", json!({ "leaseId": lease, "delaySeconds": 600 })).await;

    let idle = claim_review(&project).await.unwrap_err();
    assert_eq!(text(&idle["details"]["nextTaskAt"]), text(&released["task"]["notBefore"]));
    server.advance(minutes(10));
    let lease = claim_review(&project).await.unwrap()["leaseId"].take();

    // The delay does not reach the next version of the work.
    project.ok("release_task", json!({ "leaseId": lease, "delaySeconds": 600 })).await;
    server.advance(minutes(1));
    project.ok("verify_task", json!({ "taskId": task, "issues": ["Untested"] })).await;
    project.finish(&task).await;
    assert_eq!(ref_of(&claim_review(&project).await.unwrap()), task);
}
