//! Each task is completed once, however many agents compete and whatever the network does.

use taskyard_tests::*;

#[tokio::test]
async fn many_agents_on_one_key_complete_each_task_once() {
    let (agents, tasks) = if Host::under_test() == Host::Native { (200, 10_000) } else { (20, 500) };
    let server = Server::start(&[]);
    let history = Fleet::drain(&[server.project().await.client()], agents, tasks).await;
    assert_eq!(history.completed.len(), tasks);
    history.verify(&server.database()).await;
}

#[tokio::test]
async fn a_call_whose_reply_was_lost_can_be_repeated() {
    let server = Server::start(&[]);
    let proxy = Proxy::to(&server.url(""));
    proxy.set_link(Link::LosesFirstReplies);
    let mut fleet = Fleet::start(&[server.project().await.through(&proxy.endpoint)], 8);
    fleet.progress(60).await;
    let history = fleet.finish().await;

    assert!(proxy.take_requests().len() >= 2 * 3 * history.completed.len());
    history.verify(&server.database()).await;
}

#[tokio::test]
async fn the_reaper_takes_back_a_real_one_minute_lease() {
    let server = Server::start(&[]);
    let project = Project::on(&server, json!({ "config": { "defaultLeaseDurationMinutes": 1 } })).await;
    queue_tasks(&project, 1, plain_task).await;
    let forgotten = project.ok("get_next_task", json!({})).await;

    // Watched from behind, since a call could recover the lease by itself.
    let database = server.database();
    let lasted = "SELECT ended_at - started_at FROM leases WHERE outcome = 'expired'";
    let millis: u64 = eventually(async || database.query(lasted).await.scalar().unwrap()).await;
    assert!(millis >= 60_000, "{millis}");

    let successor = project.ok("get_next_task", json!({})).await;
    assert_eq!(successor["task"]["ref"], forgotten["task"]["ref"]);
    let late = project.err("complete_task", json!({ "leaseId": forgotten["leaseId"] })).await;
    assert_eq!(late["code"], "LEASE_LOST");
}
