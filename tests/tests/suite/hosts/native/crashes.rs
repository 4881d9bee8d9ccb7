use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use taskyard_tests::*;

use super::start;

/// `scripts/soak` runs this for many more rounds.
#[tokio::test(flavor = "multi_thread")]
async fn nothing_acknowledged_is_lost_to_kill_9() {
    let rounds = std::env::var("TASKYARD_TEST_ROUNDS").map_or(5, |rounds| rounds.parse().unwrap());
    let mut random = StdRng::seed_from_u64(8374);
    let mut server = start(&[]);
    let mut fleet = Fleet::start(&[server.project().await.client()], 32);
    for _ in 0..rounds {
        fleet.progress(random.random_range(1..200)).await;
        server.restart(&[]);
    }
    fleet.finish().await.verify(&server.database()).await;
}
