//! `locks` and `maxRunning`.

use super::steps::*;

fn locking(path: &str) -> Value {
    json!({ "title": path, "locks": [path] })
}

async fn assert_no_route_starts(project: &Project, task: &str) {
    let agent = project.agent("member").await;
    for client in [&**project, &*agent] {
        client.idle().await;
        client.refused("execute_task", json!({ "taskId": task }), "CONFLICT").await;
        client.refused("transition_task", json!({ "taskId": task, "transition": "start" }), "CONFLICT").await;
        client.refused("update_task", json!({ "taskId": task, "status": "in_progress" }), "CONFLICT").await;
        client.refused("update_task", json!({ "taskId": task, "state": "in_progress" }), "CONFLICT").await;
    }
}

#[tokio::test]
async fn a_lock_covers_the_paths_above_and_below_it_and_no_others() {
    let project = Project::new().await;
    let paths = ["src/auth", "src/auth/login.rs", "src", "./src/auth/", "src/authors", "docs"];
    let tasks = queue_tasks(&project, paths.len(), |n| locking(paths[n])).await;
    let first = project.claim().await;
    assert_eq!([ref_of(&project.claim().await), ref_of(&project.claim().await)], tasks[4..]);
    assert_eq!(project.idle().await["lockedOut"], 3);

    project.complete(&first).await;
    assert_eq!(ref_of(&project.claim().await), tasks[1]);
}

#[tokio::test]
async fn locks_do_not_reach_into_another_project() {
    for project in [Project::new().await, Project::new().await] {
        let task = project.add(locking("src")).await;
        assert_eq!(ref_of(&project.claim().await), task);
    }
}

#[tokio::test]
async fn no_route_starts_a_locked_out_task() {
    let project = Project::new().await;
    project.take(&project.add(locking("src")).await).await;
    assert_no_route_starts(&project, &project.add(locking("src/lib.rs")).await).await;
}

#[tokio::test]
async fn a_running_task_cannot_be_given_a_lock_that_is_held() {
    let project = Project::new().await;
    project.take(&project.add(locking("src")).await).await;
    let other = project.add(locking("docs")).await;
    project.take(&other).await;
    project.refused("update_task", json!({ "taskId": other, "locks": ["src/lib.rs"] }), "CONFLICT").await;
}

#[tokio::test]
async fn no_route_goes_past_max_running() {
    let project = Project::with(json!({ "config": { "maxRunning": 2 } })).await;
    let tasks = queue_tasks(&project, 8, plain_task).await;
    let claims = futures::future::join_all((0..8).map(|_| project.call("get_next_task", json!({})))).await;
    let claims: Vec<_> = claims.into_iter().flatten().collect();
    assert_eq!(claims.len(), 2);
    assert_no_route_starts(&project, &tasks[7]).await;

    project.release(&claims[0]).await;
    project.take(&tasks[7]).await;
}
