//! The harness of the black-box suite and the benchmarks. A failure here is a panic, which fails the test.
//!
//! Most tests want [`Project::new`]: a project of their own on a server that all tests share. [`Server`] is
//! a fresh, empty one, and [`InProcess`] one whose clock and database the test controls.

mod client;
mod clock;
mod database;
mod endpoint;
mod fleet;
mod in_process;
mod process;
mod proxy;
mod script;
mod server;
mod sqld;
mod tools;

pub use client::{Client, Project, http};
pub use clock::MovableClock;
pub use database::{Fault, WatchedDatabase};
pub use endpoint::{ADMIN_KEY, Endpoint};
pub use fleet::{Fleet, History, plain_task, queue_tasks};
pub use in_process::InProcess;
pub use process::{Process, eventually, free_port, scratch_dir};
pub use proxy::{Link, Proxy};
pub use script::Script;
pub use serde_json::{Value, json};
pub use server::{Host, Server};
pub use sqld::Sqld;
pub use tools::{root, taskyard, taskyard_path, tool, worker_build};
