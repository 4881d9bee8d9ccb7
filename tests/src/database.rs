//! A real database whose batches a test can see and sabotage.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use taskyard_core::db::{Batch, DbError, Mode, Rows, Statement, sql};
use taskyard_core::ports::Database;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The batch never reaches the database.
    LostRequest,
    /// The batch runs, but its caller is told that the database is unavailable.
    LostReply,
}

pub struct WatchedDatabase {
    inner: Arc<dyn Database>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    batches: Vec<Batch>,
    fault: Option<(usize, Fault)>,
}

impl WatchedDatabase {
    pub fn new(inner: Arc<dyn Database>) -> Self {
        Self { inner, state: Mutex::default() }
    }

    /// The batches, and so the round trips, since the last call. It cancels a fault still to come.
    pub fn take_batches(&self) -> Vec<Batch> {
        std::mem::take(&mut *self.state.lock().unwrap()).batches
    }

    /// Spoils the batch that follows the next `skip`.
    pub fn fail_after(&self, skip: usize, fault: Fault) {
        *self.state.lock().unwrap() = State { batches: Vec::new(), fault: Some((skip, fault)) };
    }

    /// Runs SQL of the test's own, unseen.
    pub async fn query(&self, text: &str) -> Rows {
        self.execute(sql(text.to_owned())).await
    }

    pub async fn assert_intact(&self) {
        assert_eq!(self.query("PRAGMA integrity_check").await.column::<String>().unwrap(), ["ok"]);
    }

    pub async fn execute(&self, statement: Statement) -> Rows {
        let batch = Batch { mode: Mode::Write, statements: vec![statement] };
        self.inner.run(batch).await.unwrap().remove(0)
    }
}

#[async_trait]
impl Database for WatchedDatabase {
    async fn run(&self, batch: Batch) -> Result<Vec<Rows>, DbError> {
        let fault = {
            let mut state = self.state.lock().unwrap();
            let position = state.batches.len();
            state.batches.push(batch.clone());
            state.fault.filter(|(skip, _)| *skip == position).map(|(_, fault)| fault)
        };
        let Some(fault) = fault else { return self.inner.run(batch).await };
        if fault == Fault::LostReply {
            _ = self.inner.run(batch).await;
        }
        Err(DbError::Unavailable("the test cut the link".into()))
    }
}
