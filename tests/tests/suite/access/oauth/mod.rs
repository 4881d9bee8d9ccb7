//! The authorization server, as real clients use it.

pub mod app;
mod codes;
mod consent;
mod discovery;
mod documents;
mod grants;
mod official;
mod refresh;
mod registration;
