//! The black-box suite. `TASKYARD_TEST_HOST=native|worker` chooses the host that it runs against.

mod access;
mod boards;
mod cli;
mod hosts;
mod mcp;
mod planning;
mod queue;
mod transfer;
mod web;
