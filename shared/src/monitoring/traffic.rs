//! The requests that this process has answered.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The histogram's upper bounds, in seconds.
pub(super) const BUCKETS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 60.0];

static ROUTES: Mutex<BTreeMap<String, Traffic>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default)]
pub(super) struct Traffic {
    pub by_status: BTreeMap<u16, u64>,
    /// How many took no longer than each bound.
    pub within: [u64; BUCKETS.len()],
    pub time: Duration,
}

pub(super) fn count(route: &str, status: u16, time: Duration) {
    let mut routes = by_route();
    let traffic = routes.entry(route.to_owned()).or_default();
    *traffic.by_status.entry(status).or_default() += 1;
    traffic.time += time;
    for (count, bound) in traffic.within.iter_mut().zip(BUCKETS) {
        *count += u64::from(time.as_secs_f64() <= bound);
    }
}

pub(super) fn by_route() -> MutexGuard<'static, BTreeMap<String, Traffic>> {
    ROUTES.lock().unwrap_or_else(PoisonError::into_inner)
}
