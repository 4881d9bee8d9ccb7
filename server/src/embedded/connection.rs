//! One libSQL connection, used by one thread, with its prepared statements.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use futures::FutureExt;
use libsql::params::Params;
use libsql::{OpenFlags, ffi};
use taskyard_core::db::{DbError, Rows, Statement, Value, sql};

/// The program has a few hundred statements, but a list's SQL varies with its filters.
const CACHED_STATEMENTS: usize = 512;

pub(super) struct Connection {
    prepared: HashMap<Key, Prepared>,
    inner: libsql::Connection,
}

/// SQL that is part of the program is known by its address, which spares hashing kilobytes for every call.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Static { address: usize, length: usize },
    Built(String),
}

struct Prepared {
    statement: libsql::Statement,
    parameters: Vec<String>,
    columns: Arc<[String]>,
}

impl Connection {
    pub(super) fn open(path: &Path) -> Result<Self, DbError> {
        // One thread at a time has the connection, so libSQL need not lock around every call.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::from_bits_retain(ffi::SQLITE_OPEN_NOMUTEX);
        let database = blocking(libsql::Builder::new_local(path).flags(flags).build())?;
        Ok(Self { prepared: HashMap::new(), inner: database.connect().map_err(classify)? })
    }

    pub(super) fn in_transaction(&self) -> bool {
        !self.inner.is_autocommit()
    }

    pub(super) fn execute(&mut self, text: &'static str) -> Result<Rows, DbError> {
        self.run(&sql(text))
    }

    pub(super) fn run_all(&mut self, statements: &[Statement]) -> Result<Vec<Rows>, DbError> {
        statements.iter().map(|statement| self.run(statement)).collect()
    }

    /// Ends a transaction that failed, unless the failure already has.
    pub(super) fn abandon(&mut self) {
        if self.in_transaction()
            && let Err(cause) = self.execute("ROLLBACK")
        {
            tracing::error!(%cause, "could not roll back");
        }
    }

    fn run(&mut self, statement: &Statement) -> Result<Rows, DbError> {
        let key = match &statement.sql {
            Cow::Borrowed(text) => Key::Static { address: text.as_ptr().addr(), length: text.len() },
            Cow::Owned(text) => Key::Built(text.clone()),
        };
        if let Some(prepared) = self.prepared.get(&key) {
            return prepared.run(statement);
        }
        let prepared = Prepared::new(blocking(self.inner.prepare(&statement.sql))?);
        if self.prepared.len() >= CACHED_STATEMENTS {
            self.prepared.clear();
        }
        self.prepared.entry(key).or_insert(prepared).run(statement)
    }
}

impl Prepared {
    fn new(statement: libsql::Statement) -> Self {
        let names = (1..).take(statement.parameter_count()).map(|index| statement.parameter_name(index));
        Self {
            parameters: names.map(|name| name.unwrap_or("?").to_owned()).collect(),
            columns: statement.columns().iter().map(|column| column.name().to_owned()).collect(),
            statement,
        }
    }

    fn run(&self, statement: &Statement) -> Result<Rows, DbError> {
        let bound = |name: &String| {
            let missing = || DbError::Failed(format!("{name} is not bound in: {}", statement.sql));
            statement.param(name).map(encode).ok_or_else(missing)
        };
        let params = Params::Positional(self.parameters.iter().map(bound).collect::<Result<_, _>>()?);
        let rows = if self.columns.is_empty() {
            blocking(self.statement.run(params)).map(|()| Vec::new())
        } else {
            blocking(self.query(params))
        };
        self.statement.reset();
        Ok(Rows { columns: Arc::clone(&self.columns), rows: rows? })
    }

    async fn query(&self, params: Params) -> libsql::Result<Vec<Vec<Value>>> {
        let mut cursor = self.statement.query(params).await?;
        let mut rows = Vec::new();
        while let Some(row) = cursor.next().await? {
            let mut values = Vec::with_capacity(self.columns.len());
            for index in (0..).take(self.columns.len()) {
                values.push(decode(row.get_value(index)?));
            }
            rows.push(values);
        }
        Ok(rows)
    }
}

/// On a local file, libSQL's futures do their work when first polled.
fn blocking<T>(call: impl Future<Output = libsql::Result<T>>) -> Result<T, DbError> {
    call.now_or_never()
        .ok_or_else(|| DbError::Failed("libSQL suspended a local call".into()))?
        .map_err(classify)
}

fn encode(value: &Value) -> libsql::Value {
    match value {
        Value::Null => libsql::Value::Null,
        Value::Integer(number) => libsql::Value::Integer(*number),
        Value::Real(number) => libsql::Value::Real(*number),
        Value::Text(text) => libsql::Value::Text(text.clone()),
    }
}

fn decode(value: libsql::Value) -> Value {
    match value {
        libsql::Value::Integer(number) => Value::Integer(number),
        libsql::Value::Real(number) => Value::Real(number),
        libsql::Value::Text(text) => Value::Text(text),
        // The schema has no blob columns.
        libsql::Value::Null | libsql::Value::Blob(_) => Value::Null,
    }
}

fn classify(error: libsql::Error) -> DbError {
    let libsql::Error::SqliteFailure(extended_code, message) = error else {
        return DbError::Failed(error.to_string());
    };
    match extended_code & 0xff {
        ffi::SQLITE_CONSTRAINT => DbError::Refused(message),
        ffi::SQLITE_ERROR | ffi::SQLITE_MISMATCH | ffi::SQLITE_RANGE | ffi::SQLITE_TOOBIG => {
            DbError::Failed(message)
        }
        _ => DbError::Unavailable(message),
    }
}
