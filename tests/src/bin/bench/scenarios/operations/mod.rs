//! Finds what grows with the store: the same tour of a small one and of a large one, through each interface.

mod store;
mod tour;
mod visitor;

use std::collections::BTreeMap;
use std::time::Duration;

use taskyard_core::catalog;
use taskyard_tests::{Host, Server};

use self::store::Store;
use self::visitor::{Interface, Visitor};
use crate::load::Figures;
use crate::{Scale, report};

const SMALL: usize = 200;
const INTERFACES: [Interface; 4] = [Interface::Mcp, Interface::Rest, Interface::CommandLine, Interface::Pages];

type Times = BTreeMap<String, Duration>;

pub async fn run(scale: Scale) {
    // A local libSQL server would take a quarter of an hour to write the native store's history.
    for (host, large) in [(Host::Native, 200_000), (Host::Worker, 20_000)] {
        let (small_times, large_times) =
            (measure(host, SMALL, scale).await, measure(host, scale.of(large), scale).await);
        for ((interface, small), large_times) in INTERFACES.iter().zip(small_times).zip(large_times) {
            let case = format!("{host:?}, {interface:?}: median of {}", small.len());
            let [before, after] = [&small, &large_times].map(|times| median(times.values().copied().collect()));
            report::figure(case, format!("{before:.2?} at {SMALL} tasks, {after:.2?} at {large}"));
            for ((label, before), after) in small.into_iter().zip(large_times.into_values()) {
                if after > 2 * before + Duration::from_millis(3) {
                    report::figure(format!("  {label}"), format!("{before:.2?}, then {after:.2?}"));
                }
            }
        }
    }
}

async fn measure(host: Host, size: usize, scale: Scale) -> Vec<Times> {
    let server = Server::start_on(host, &[("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "true")]);
    let store = Store::fill(&server, size).await;
    let mut by_interface = Vec::new();
    for interface in INTERFACES {
        let mut visitor = Visitor::new(interface, &store.client);
        for _ in 0..if scale.smoke { 1 } else { 3 } {
            if interface == Interface::Pages {
                tour::pages(&mut visitor, &store).await;
            } else {
                tour::operations(&mut visitor, &store).await;
                let missed = catalog::entries().find(|entry| !visitor.called.contains(entry.spec.name));
                assert_eq!(missed.map(|entry| entry.spec.name), None, "the tour leaves out an operation");
            }
        }
        by_interface.push(visitor.times.into_iter().map(|(label, times)| (label, median(times))).collect());
    }
    by_interface
}

fn median(times: Vec<Duration>) -> Duration {
    Figures::of(times, Duration::MAX).p50
}
