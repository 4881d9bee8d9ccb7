use taskyard_tests::{Value, json};

use super::{native, typical_task};
use crate::load::{agents, sustain};
use crate::{Scale, report};

const PER_CALL: usize = 1000;

pub async fn run(scale: Scale) {
    let server = native();
    let project = server.project().await;
    let arguments = json!({ "tasks": (0..PER_CALL).map(typical_task).collect::<Value>() }).to_string();
    let create = async |wire: &mut crate::wire::Wire| _ = wire.call("create_tasks", &arguments).await;
    let figures = sustain(agents(&project, 2).await, scale.time(), create).await;
    report::at_least("create_tasks, 1,000 a call, 2 connections", figures.rate * PER_CALL as f64, 20_000.0, "/s");
}
