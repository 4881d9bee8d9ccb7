//! MCP as real clients speak it.

mod arguments;
mod http;
mod legacy;
mod limits;
mod modern;
mod prompts;
mod reference;
mod request_ids;
mod results;
mod schemas;
mod streams;
mod toolsets;
pub mod wire;
