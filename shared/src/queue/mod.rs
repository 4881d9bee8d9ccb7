//! The lease queue. A claim or a report is one batch with no prior read; `migrations/sql/0006_leases.sql` holds the rest.

mod active_agents;
mod brief;
mod brief_query;
mod claim;
mod cleanup;
mod complete;
mod execute;
mod extend;
mod fail;
mod get_next;
mod idle;
mod lease;
mod lease_stats;
mod peek;
mod recover;
mod release;
mod report;

pub use active_agents::{ActiveAgent, ListActiveAgents};
pub use brief::Brief;
pub use cleanup::CleanupExpiredLeases;
pub use complete::CompleteTask;
pub use execute::ExecuteTask;
pub use extend::ExtendTaskLease;
pub use fail::FailTask;
pub use get_next::GetNextTask;
pub(crate) use lease::{Claimant, Holder, lease_for};
pub use lease::{Lease, LeaseId};
pub use lease_stats::GetLeaseStats;
pub use peek::PeekNextTask;
pub(crate) use recover::reap;
pub use release::ReleaseTask;
pub(crate) use report::{Ending, LEASE, Report, Reported};

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 10] = [
    Entry::of::<PeekNextTask>(),
    Entry::of::<GetNextTask>(),
    Entry::of::<ExecuteTask>(),
    Entry::of::<CompleteTask>(),
    Entry::of::<FailTask>(),
    Entry::of::<ReleaseTask>(),
    Entry::of::<ExtendTaskLease>(),
    Entry::of::<ListActiveAgents>(),
    Entry::of::<GetLeaseStats>(),
    Entry::of::<CleanupExpiredLeases>(),
];
