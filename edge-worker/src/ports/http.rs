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
use worker::{AbortController, AbortSignal, Fetch, Headers, RequestInit, RequestRedirect, Url};

use super::Runtime;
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
        .with_headers(js_headers(request.headers()).map_err(failed)?)
        .with_redirect(RequestRedirect::Manual)
        .with_body((!request.body().is_empty()).then(|| Uint8Array::from(&request.body()[..]).into()));
    let fetch = Fetch::Request(worker::Request::new_with_init(url.as_str(), &init).map_err(failed)?);
    let answer = fetch.send_with_signal(&signal).await.map_err(failed)?;
    let (head, mut chunks) = worker::response_from_wasm(answer.into()).map_err(failed)?.into_parts();
    let mut body = Vec::new();
    while let Some(chunk) = chunks.try_next().await.map_err(failed)? {
        if body.len() + chunk.len() > max_bytes {
            return Err(HttpError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(http::Response::from_parts(head, body.into()))
}

pub fn js_headers(map: &http::HeaderMap) -> worker::Result<Headers> {
    let headers = Headers::new();
    for (name, value) in map {
        headers.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(headers)
}

fn failed(cause: impl ToString) -> HttpError {
    HttpError::Failed(cause.to_string())
}
