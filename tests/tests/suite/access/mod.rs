//! Who gets in, and what they may then do.

mod actors;
mod catalog;
mod jwt;
mod keys;
mod lease_tokens;
mod no_auth;
pub mod oauth;
mod pruning;
mod rate_limits;
mod revocation;
mod sign_in;
pub mod support;
mod upstream;
