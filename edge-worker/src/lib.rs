//! Taskyard as a Cloudflare Worker: the core's ports on the Workers runtime, over a remote libSQL database.

mod events;
mod headers;
mod hub;
mod invocation;
mod isolate;
mod logging;
mod ports;
mod reply;

use axum::response::IntoResponse;
use futures::future::{Either, select};
use futures::{StreamExt, pin_mut};
use taskyard_core::PeerAddress;
use tower::ServiceExt;
use worker::{Body, Context, Env, Headers, Response, ScheduleContext, ScheduledEvent, event, web_sys};

use self::events::Events;
use self::invocation::{Invocation, Keeper};

#[event(fetch)]
async fn fetch(request: web_sys::Request, env: Env, context: Context) -> worker::Result<Response> {
    let (app, router) = match isolate::application(&env) {
        Ok(application) => application,
        Err(error) => return reply::whole(error.into_response()).await,
    };
    let mut hangup = Events::of(&request.signal(), &["abort"])?;
    let invocation = Invocation::new(app, env, Keeper::Request(context));
    let answer = invocation.run(router.oneshot(for_core(&request)?));
    pin_mut!(answer);
    // Dropping the call of a client that has gone is what keeps a task from being handed to it.
    let response = match select(answer, hangup.next()).await {
        Either::Left((Ok(response), _)) => reply::send(response, invocation.clone(), hangup).await,
        Either::Right(_) => Response::empty(),
    };
    invocation.announce_writes();
    response
}

#[event(scheduled)]
async fn scheduled(_: ScheduledEvent, env: Env, context: ScheduleContext) {
    let Ok((app, _)) = isolate::application(&env) else { return };
    let chores = async {
        if let Err(error) = app.maintain().await {
            tracing::warn!(%error, "the chores failed, and will run again in a minute");
        }
    };
    let invocation = Invocation::new(app.clone(), env, Keeper::Cron(context));
    invocation.run(chores).await;
    invocation.run(invocation.clone().deliver_webhooks()).await;
}

fn for_core(request: &web_sys::Request) -> worker::Result<http::Request<Body>> {
    let headers = headers::from_js(&Headers(request.headers()));
    let peer = headers.get("cf-connecting-ip").and_then(|value| value.to_str().ok()?.parse().ok());
    let body = request.body().map_or_else(Body::empty, Body::new);
    let mut request =
        http::Request::builder().method(request.method().as_str()).uri(request.url()).body(body)?;
    *request.headers_mut() = headers;
    if let Some(address) = peer {
        request.extensions_mut().insert(PeerAddress(address));
    }
    Ok(request)
}
