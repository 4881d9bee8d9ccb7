//! Taskyard's native host: the core's ports on tokio and embedded libSQL, and the command line.

pub mod backup;
pub mod client;
pub mod commands;
pub mod data_dir;
pub mod embedded;
pub mod exit;
pub mod export;
pub mod import;
pub mod login;
pub mod ports;
pub mod serve;
pub mod stdio;
pub mod terminal;
pub mod work;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(8374), failure_persistence: None, ..Config::default() }
}
