//! Boards: workflows, dependencies, comments, search and audit.

mod bulk;
mod cycles;
mod dependencies;
mod editing;
mod model;
mod moving;
mod notifications;
pub mod pipelines;
mod recount;
mod resources;
mod search;
mod taskflow;
pub mod workflows;
