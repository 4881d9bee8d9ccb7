//! No task may wait for itself.

use crate::queue::steps::*;

fn link(task: &str, target: &str) -> Value {
    json!({ "taskId": task, "dependsOn": target })
}

#[tokio::test]
async fn a_cycle_across_projects_is_refused_with_its_path() {
    let (project, other) = (Project::new().await, Project::new().await);
    let a = project.add("A").await;
    let b = other.add(json!({ "title": "B", "dependsOn": [a] })).await;
    let c = project.add(json!({ "title": "C", "dependsOn": [b] })).await;
    for tool in ["add_dependency", "update_task"] {
        let error = project.refused(tool, link(&a, &c), "DEPENDENCY_CONFLICT").await;
        assert_eq!(error["details"]["cycle"], json!([a, c, b, a]));
        assert_says(&error["message"], &format!("{a} → {c} → {b} → {a}"));
        project.refused(tool, link(&a, &a), "DEPENDENCY_CONFLICT").await;
    }
    assert_eq!(project.status(&a).await, "queued");
}

#[tokio::test]
async fn a_cycle_among_the_keys_of_one_call_makes_no_task() {
    let project = Project::new().await;
    let tasks = json!([
        { "key": "egg", "title": "E", "dependsOn": ["hen"] },
        { "key": "hen", "title": "H", "dependsOn": ["egg"] },
    ]);
    assert_says(
        &project.refused("create_tasks", json!({ "tasks": tasks }), "DEPENDENCY_CONFLICT").await,
        "hen",
    );
    assert!(project.listed(json!({})).await.is_empty());
}

#[tokio::test]
async fn parent_links_count_towards_a_cycle() {
    let project = Project::new().await;
    let parent = project.add("Parent").await;
    let child = project.add(json!({ "title": "Child", "parentId": parent })).await;
    let after = project.add(json!({ "title": "After", "dependsOn": [parent] })).await;
    for (task, target) in [(&child, &parent), (&parent, &child), (&child, &after)] {
        project.refused("add_dependency", link(task, target), "DEPENDENCY_CONFLICT").await;
    }
    let late = json!({ "taskId": parent, "subtasks": [{ "title": "Late", "dependsOn": [after] }] });
    project.refused("split_tasks", late, "DEPENDENCY_CONFLICT").await;
}

#[tokio::test]
async fn writers_racing_to_close_a_ring_lose_exactly_one_link() {
    let project = Project::new().await;
    for size in [2, 2, 2, 2, 3, 3, 5, 8] {
        let ring = queue_tasks(&project, size, plain_task).await;
        let links = (0..size).map(|n| {
            project.call(["add_dependency", "update_task"][n % 2], link(&ring[n], &ring[(n + 1) % size]))
        });
        let errors: Vec<_> =
            futures::future::join_all(links).await.into_iter().filter_map(Result::err).collect();
        assert_has(&json!(errors), json!([{ "code": "DEPENDENCY_CONFLICT" }]));
        assert_eq!(items(&errors[0]["details"]["cycle"]).len(), size + 1);
    }
}

#[tokio::test]
async fn a_cycle_through_a_thousand_tasks_is_found() {
    let project = Project::new().await;
    let after = |n: usize| n.checked_sub(1).map(|previous| format!("t{previous}"));
    let chain =
        queue_tasks(&project, 1000, |n| json!({ "key": format!("t{n}"), "title": n, "dependsOn": after(n) }))
            .await;
    assert_bounded(
        &project.refused("add_dependency", link(&chain[0], &chain[999]), "DEPENDENCY_CONFLICT").await,
    );
}
