use std::time::Duration;

use futures::future::join_all;
use taskyard_tests::{Host, Link, Proxy, Server, Sqld};

use super::top_up;
use crate::load::{agents, claim_and_complete, sustain};
use crate::{Scale, report};

pub async fn run(scale: Scale) {
    let sqld = Sqld::start();
    let link = Proxy::to(&sqld.url());
    let start = |host| Server::start_on(host, &[("TASKYARD_DATABASE_URL", &link.url())]);
    let servers = [Host::Native, Host::Native, Host::Worker].map(start);
    let project = servers[0].project().await;
    for millis in [1, 30] {
        top_up(&project, 1000 + scale.of(20_000)).await;
        link.set_link(Link::Slow(Duration::from_millis(millis)));
        let wires = join_all(servers.iter().map(async |server| agents(&project.through(server), 16).await)).await;
        let figures = sustain(wires.into_iter().flatten().collect(), scale.time(), claim_and_complete).await;
        report::figure(format!("48 agents, {millis} ms added to the link"), figures);
    }
}
