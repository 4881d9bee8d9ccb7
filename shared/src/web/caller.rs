//! From a request to the context in which its operations run.

use http::request::Parts;

use crate::catalog::Call;
use crate::{App, Error, Result, Site, access};

pub(super) async fn call(app: &App, request: &Parts) -> Result<Call> {
    let site = request.extensions.get::<Site>().ok_or_else(|| Error::internal("a request has no site"))?;
    Ok(Call::new(app.clone(), access::authenticate(app, request).await?, site.clone()))
}
