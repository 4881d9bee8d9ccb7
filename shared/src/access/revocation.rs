//! Ending a call that waits, once its credential has stopped working.

use std::pin::pin;
use std::time::Duration;

use futures::future::select;
use http::request::Parts;
use serde_json::value::RawValue;

use super::authenticate;
use crate::catalog::{Arguments, Call, Entry};
use crate::{App, Code, Error, Result};

/// The argument with which a call may stay open.
pub(crate) const WAIT_SECONDS: &str = "waitSeconds";
/// With the two seconds for which a credential is cached, this stays under five.
const CHECK_EVERY: Duration = Duration::from_millis(2500);

impl Call {
    /// [`Self::dispatch`], but a revocation ends a wait, just as a client that hangs up does.
    pub(crate) async fn dispatch_until_revoked(
        &mut self,
        entry: &Entry,
        arguments: Arguments,
    ) -> Result<Box<RawValue>> {
        let Some(request) = self.arrived_as.clone().filter(|_| arguments.contains_key(WAIT_SECONDS)) else {
            return self.dispatch(entry, arguments).await;
        };
        let app = self.app.clone();
        let (answer, refusal) =
            (self.dispatch(entry, arguments), async { Err(revoked(&app, &request).await) });
        select(pin!(answer), pin!(refusal)).await.factor_first().0
    }
}

async fn revoked(app: &App, request: &Parts) -> Error {
    loop {
        app.ports.clock.sleep(CHECK_EVERY).await;
        if let Err(error) = authenticate(app, request).await
            && error.code == Code::Unauthenticated
        {
            return error;
        }
    }
}
