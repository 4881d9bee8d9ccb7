//! The one path into every operation: permission, coercion, retries and `requestId`.

use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::idempotency::Request;
use super::{Arguments, Call, Entry, Operation, coerce};
use crate::{Error, Result};

const MAX_TRIES: u32 = 16;

impl Call {
    /// Runs an operation and returns its answer as JSON.
    pub async fn dispatch(&mut self, entry: &Entry, mut arguments: Arguments) -> Result<Box<RawValue>> {
        self.admit(entry, &mut arguments)?;
        self.request = Request::take(self, entry.spec.name, &mut arguments);
        let answer = (entry.run)(self, arguments).await;
        // A repeat cannot commit, because its record exists. So a first call costs no look-up.
        match (answer, self.request.take()) {
            (Err(error), Some(request)) => request.first_answer(self).await?.ok_or(error),
            (answer, _) => answer,
        }
    }

    /// Runs an operation for a caller inside the core that wants its typed answer, such as a page.
    pub async fn perform<O: Operation>(&self, arguments: Value) -> Result<O::Output> {
        let entry = super::named(O::SPEC.name)?;
        let mut arguments = serde_json::from_value(arguments)?;
        self.admit(entry, &mut arguments)?;
        run::<O>(self, arguments).await
    }

    fn admit(&self, entry: &Entry, arguments: &mut Arguments) -> Result<()> {
        self.caller.permit(&entry.spec)?;
        coerce::fields(entry.input_schema(), arguments)
    }
}

pub(super) async fn run<O: Operation>(call: &Call, arguments: Arguments) -> Result<O::Output> {
    let operation: O = serde_path_to_error::deserialize(Value::Object(arguments)).map_err(invalid)?;
    let mut tries = 1;
    loop {
        match operation.run(call).await {
            Err(error) if error.is_stale() && tries < MAX_TRIES => back_off(call, tries).await,
            outcome => return outcome,
        }
        tries += 1;
    }
}

fn invalid(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let cause = Error::invalid(format!("{}.", error.inner()));
    if error.path().iter().len() == 0 { cause } else { cause.within(error.path()) }
}

/// A random pause that grows to a quarter of a second, so that rivals stop colliding.
async fn back_off(call: &Call, tries: u32) {
    let [chance] = call.app.random();
    let pause = (u64::from(chance) << tries.min(8)) >> 8;
    call.app.ports.clock.sleep(Duration::from_millis(pause)).await;
}
