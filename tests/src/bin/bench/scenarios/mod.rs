//! Adding a scenario takes a file with a `run` function, and a line here.

use futures::future::LocalBoxFuture;
use taskyard_tests::{Client, Host, Server, Value, json, queue_tasks};

use crate::Scale;

pub struct Scenario {
    pub name: &'static str,
    pub about: &'static str,
    pub run: fn(Scale) -> LocalBoxFuture<'static, ()>,
}

macro_rules! scenarios {
    ($($name:ident: $about:literal,)+) => {
        $(mod $name;)+
        pub const SCENARIOS: &[Scenario] =
            &[$(Scenario { name: stringify!($name), about: $about, run: |scale| Box::pin($name::run(scale)) }),+];
    };
}

scenarios! {
    queue: "claims and completions with 100,000 tasks queued, beside the TypeScript SDK's echo server",
    finish: "finished tasks a second with 1,000 queued, beside Task Master",
    create: "tasks made a second",
    import: "taskyard import of 100,000 CSV rows",
    size: "calls on 1,000,000 tasks, beside the same on 1,000",
    obstacles: "a claim behind 100,000 tasks that cannot be claimed",
    operations: "every operation and page, by each interface and host, on a small store and a large, uneven one",
    footprint: "start-up time and memory",
    live: "the board, how soon a change is seen, and idle streams",
    tokens: "calls and reply tokens for each task of a 12-task plan",
    worker: "the Worker on workerd, beside an echo Worker",
    free_plan: "the Worker's CPU for bulk calls and pages, against the 10 ms of Cloudflare's free plan",
    remote: "two native servers and the Worker on one libSQL server",
}

fn native() -> Server {
    Server::start_on(Host::Native, &[])
}

/// A task as an agent might get it.
fn typical_task(number: usize) -> Value {
    json!({
        "title": format!("Review module {number}"),
        "instructions": format!("Read src/module_{number}.rs, list its defects, and report what you found."),
    })
}

/// Makes up the number of queued tasks.
async fn top_up(project: &Client, queued: usize) {
    let present = project.ok("list_tasks", json!({ "status": "queued", "limit": 1 })).await["total"].as_u64();
    let present = usize::try_from(present.unwrap()).unwrap();
    queue_tasks(project, queued.saturating_sub(present), typical_task).await;
}
