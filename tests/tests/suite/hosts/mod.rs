//! What the hosts promise: starting, stopping, outside clients, and losing nothing under faults.
//!
//! `native` and `worker` name their host, so each runs in one pass of the suite only.

mod clients;
mod conformance;
mod database_faults;
mod exactly_once;
mod logs;
mod migrations;
mod monitoring;
mod native;
mod query_plans;
mod raw;
mod waiting;
mod worker;
