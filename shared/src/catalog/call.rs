//! One call's context: who is calling, from where, and its way to the database.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use http::request::Parts;

use super::Toolset;
use super::idempotency::Request;
use crate::access::{self, Caller};
use crate::app::one_each;
use crate::db::{Mode, Rows, Statement, sql};
use crate::{App, Code, Result, Site, Timestamp};

/// The ids of the projects that the caller is limited to. Use as `(:scope IS NULL OR project IN {SCOPE})`.
pub(crate) const SCOPE: &str = "(SELECT value FROM json_each(:scope))";

pub struct Call {
    pub app: App,
    pub caller: Caller,
    pub site: Site,
    /// The URL's `?project=`.
    pub project: Option<String>,
    pub toolset: Toolset,
    /// The HTTP request, if the interface lets a long wait check its credential again.
    pub arrived_as: Option<Arc<Parts>>,
    pub(super) request: Option<Request>,
    rider: Mutex<Rider>,
}

/// A read that travels with the call's first batch, and so costs no round trip of its own.
#[derive(Default)]
struct Rider {
    waiting: Option<Statement>,
    arrived: Option<Rows>,
}

impl Call {
    pub fn new(app: App, caller: Caller, site: Site) -> Self {
        Self {
            app,
            caller,
            site,
            project: None,
            toolset: Toolset::All,
            arrived_as: None,
            request: None,
            rider: Mutex::default(),
        }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.app.now()
    }

    /// Fails if the credential has been revoked or narrowed since the call began.
    pub(crate) async fn confirm_caller(&self) -> Result<()> {
        let Some(request) = &self.arrived_as else { return Ok(()) };
        let current = access::authenticate(&self.app, request).await?;
        if current.role < self.caller.role || current.scope != self.caller.scope {
            return Err(Code::PermissionDenied
                .because("The credential's role or projects changed during the call. Call again."));
        }
        Ok(())
    }

    /// A statement with `:now`, `:actor` and `:scope` bound.
    pub(crate) fn sql(&self, text: impl Into<Cow<'static, str>>) -> Statement {
        sql(text)
            .bind(":now", self.now())
            .bind(":actor", self.caller.actor)
            .bind_json(":scope", &self.caller.scope)
    }

    /// Reads from one snapshot, in one round trip.
    pub(crate) async fn read<const N: usize>(&self, statements: [Statement; N]) -> Result<[Rows; N]> {
        one_each(self.run(Mode::Read, statements.into()).await?)
    }

    /// Commits all the statements or none, in one round trip, and wakes whoever waits for a change.
    pub(crate) async fn write<const N: usize>(&self, statements: [Statement; N]) -> Result<[Rows; N]> {
        one_each(self.commit(statements.into()).await?)
    }

    /// [`Self::write`] for any number of statements.
    pub(crate) async fn commit(&self, statements: Vec<Statement>) -> Result<Vec<Rows>> {
        let results = self.run(Mode::Write, statements).await?;
        self.app.ports.wakeups.notify();
        Ok(results)
    }

    pub(crate) async fn run(&self, mode: Mode, mut statements: Vec<Statement>) -> Result<Vec<Rows>> {
        let own = statements.len();
        statements.extend(self.with_rider(|rider| rider.waiting.clone()));
        let mut results = self.app.run(mode, statements).await?;
        if results.len() > own {
            self.with_rider(|rider| *rider = Rider { waiting: None, arrived: results.pop() });
        }
        Ok(results)
    }

    pub(crate) fn carry(&self, statement: Statement) {
        self.with_rider(|rider| rider.waiting = Some(statement));
    }

    /// The rows of the statement given to [`Self::carry`], if any batch has run since.
    pub(crate) fn carried(&self) -> Option<Rows> {
        self.with_rider(|rider| std::mem::take(rider).arrived)
    }

    fn with_rider<T>(&self, visit: impl FnOnce(&mut Rider) -> T) -> T {
        visit(&mut self.rider.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
