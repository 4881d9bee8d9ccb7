//! Taskyard's native host: the core's ports on tokio and embedded libSQL, and the command line.

pub mod client;
pub mod data_dir;
pub mod embedded;
pub mod ports;
pub mod serve;
