//! The lease queue.

mod claims;
mod expiry;
mod locks;
mod projects;
mod reports;
mod retries;
pub mod steps;
mod task_types;
mod taskdriver;
mod taskdriver_ranges;
mod waiting;
