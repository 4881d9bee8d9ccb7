//! Planning, briefs, review and questions.

mod briefs;
mod knowledge;
mod parents;
mod plans;
mod questions;
mod review;
mod review_routes;
mod shrimp;
mod swarm;
mod verdicts;
