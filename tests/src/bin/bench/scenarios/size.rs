use std::time::Duration;

use taskyard_tests::{json, queue_tasks};

use super::{native, typical_task};
use crate::load::{call_time, claim_time};
use crate::{Scale, report};

pub async fn run(scale: Scale) {
    let (small, large) = (measure(1000).await, measure(scale.of(1_000_000)).await);
    for ((call, small), (_, large)) in small.into_iter().zip(large) {
        report::within_ms(format!("{call}, p50 at 1,000,000"), large, 10.0);
        report::at_most(format!("  against {small:.2?} at 1,000"), large.div_duration_f64(small), 1.5, "x");
    }
}

async fn measure(tasks: usize) -> [(&'static str, Duration); 5] {
    let server = native();
    let project = server.project().await;
    // Ten tasks match the search, whatever the size.
    let task = |number| if number % (tasks / 10) == 7 { json!({ "title": "Find the needle" }) } else { typical_task(number) };
    let refs = queue_tasks(&project, tasks, task).await;
    let before = project.ok("list_tasks", json!({ "limit": 1, "offset": tasks / 2 })).await;
    let page = json!({ "limit": 50, "cursor": before["nextCursor"].as_str().unwrap() });
    assert_eq!(project.ok("list_tasks", json!({ "query": "needle" })).await["total"], 10);
    [
        ("a page from the middle", call_time(&project, "list_tasks", &page.to_string()).await),
        ("a search with 10 matches", call_time(&project, "list_tasks", r#"{"query":"needle"}"#).await),
        ("a task's detail", call_time(&project, "get_task", &json!({ "taskId": refs[tasks / 2] }).to_string()).await),
        ("project stats", call_time(&project, "get_project_stats", "{}").await),
        ("a claim", claim_time(&project, 500).await),
    ]
}
