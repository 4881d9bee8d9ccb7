//! Outgoing HTTP.

use std::pin::pin;

use async_trait::async_trait;
use bytes::Bytes;
use futures::TryStreamExt;
use futures::future::{Either, select};
use taskyard_core::net;
use taskyard_core::ports::{Clock, Http, HttpError, HttpRules};
use worker::js_sys::Uint8Array;
use worker::send::SendFuture;
use worker::{AbortController, AbortSignal, Body, Fetch, RequestInit, RequestRedirect, ResponseBody, Url};

use super::Runtime;
use crate::headers;
use crate::invocation::Invocation;

#[async_trait]
impl Http for Runtime {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        rules: HttpRules,
    ) -> Result<http::Response<Bytes>, HttpError> {
        let url = Url::parse(&request.uri().to_string()).map_err(failed)?;
        // Names are resolved by Cloudflare, which `global_fetch_strictly_public` keeps to the public Internet.
        if rules.public_only && !url.host().is_some_and(|host| net::may_be_public(&host)) {
            return Err(HttpError::NotPublic);
        }
        Invocation::current().inspect(|invocation| invocation.count_subrequest());
        SendFuture::new(async {
            let controller = AbortController::default();
            let exchange = pin!(exchange(&url, &request, controller.signal(), rules.max_response_bytes));
            let outcome = match select(exchange, self.sleep(rules.timeout)).await {
                Either::Left((outcome, _)) => outcome,
                Either::Right(_) => Err(HttpError::TimedOut),
            };
            outcome.inspect_err(|_| controller.abort())
        })
        .await
    }
}

async fn exchange(
    url: &Url,
    request: &http::Request<Bytes>,
    signal: AbortSignal,
    max_bytes: usize,
) -> Result<http::Response<Bytes>, HttpError> {
    let mut init = RequestInit::new();
    init.with_method(request.method().to_string().into())
        .with_headers(headers::to_js(request.headers()).map_err(failed)?)
        .with_redirect(RequestRedirect::Manual)
        .with_body((!request.body().is_empty()).then(|| Uint8Array::from(&request.body()[..]).into()));
    let fetch = Fetch::Request(worker::Request::new_with_init(url.as_str(), &init).map_err(failed)?);
    let answer = fetch.send_with_signal(&signal).await.map_err(failed)?;
    let mut chunks = match answer.body() {
        ResponseBody::Stream(stream) => Body::new(stream.clone()),
        _ => Body::empty(),
    };
    let mut body = Vec::new();
    while let Some(chunk) = chunks.try_next().await.map_err(failed)? {
        if body.len() + chunk.len() > max_bytes {
            return Err(HttpError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    let mut response =
        http::Response::builder().status(answer.status_code()).body(body.into()).map_err(failed)?;
    *response.headers_mut() = headers::from_js(answer.headers());
    Ok(response)
}

fn failed(cause: impl ToString) -> HttpError {
    HttpError::Failed(cause.to_string())
}
