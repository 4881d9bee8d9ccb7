//! The database port's vocabulary: batches of parameterised statements in, rows out.

mod migrate;
mod remote;
mod rows;
mod statement;

pub(crate) use migrate::migrate;
pub use migrate::{SCHEMA_VERSION, stored_version};
pub use remote::RemoteDatabase;
pub use rows::{Json, Rows};
pub use statement::{Statement, Value, sql};

#[derive(Clone, Debug)]
pub struct Batch {
    pub mode: Mode,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum DbError {
    /// A constraint or a guard refused the batch, which changed nothing.
    #[error("{0}")]
    Refused(String),
    /// The database is unreachable, overloaded or out of space. A write may or may not have happened.
    #[error("{0}")]
    Unavailable(String),
    /// The batch itself is wrong.
    #[error("{0}")]
    Failed(String),
}
