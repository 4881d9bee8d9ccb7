//! From a request to the context in which its operations run.

use http::request::Parts;

use crate::catalog::Call;
use crate::{App, Result, Site, access};

pub(super) async fn call(app: &App, request: &Parts) -> Result<Call> {
    Ok(Call::new(app.clone(), access::authenticate(app, request).await?, Site::from_parts(request)?.clone()))
}
