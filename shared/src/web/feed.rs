//! The events that a request for a stream asks for.

use std::future::ready;
use std::sync::Arc;

use axum::extract::Query;
use futures::stream::{BoxStream, Stream, StreamExt};
use http::request::Parts;
use serde::Deserialize;

use super::caller;
use super::pulse::Pulse;
use crate::activity::{self, Event, EventId};
use crate::webhooks::Payload;
use crate::{App, Error, Result};

pub(super) struct Feed {
    pub start: EventId,
    /// An empty batch is a heartbeat.
    pub batches: BoxStream<'static, Vec<Event>>,
    pub request: Arc<Parts>,
    app: App,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    project: Option<String>,
    after: Option<EventId>,
}

impl Feed {
    pub async fn open(app: App, request: &Parts) -> Result<Self> {
        let call = caller::call(&app, request).await?;
        let options = Query::<Options>::try_from_uri(&request.uri)
            .map_err(|cause| Error::invalid(cause.body_text()))?;
        let project = call.named_project(options.project.as_deref()).await?.map(|project| project.name);
        // A browser that reconnects repeats the URL, so the header is the later of the two.
        let start = match last_event_id(request)?.or(options.after) {
            Some(seen) => seen,
            None => Pulse::read(&call).await?.last_event,
        };
        let batches = activity::follow(call, request.clone(), Some(start)).await?.map(move |mut events| {
            events.retain(|event| project.is_none() || event.project == project);
            events
        });
        Ok(Self { start, batches: batches.boxed(), request: Arc::new(request.clone()), app })
    }

    /// A failed read ends the stream, and the client resumes before the batch that it missed.
    pub fn with_tasks(self) -> impl Stream<Item = Vec<Payload>> + Send {
        let Self { batches, request, app, .. } = self;
        let loaded = batches.then(move |events| load_tasks(app.clone(), Arc::clone(&request), events));
        loaded.scan((), |(), batch| ready(batch.ok()))
    }
}

fn last_event_id(request: &Parts) -> Result<Option<EventId>> {
    let Some(given) = request.headers.get("last-event-id") else { return Ok(None) };
    let id = given.to_str().ok().and_then(|text| text.parse().ok());
    Ok(Some(EventId(id.ok_or_else(|| Error::invalid("Last-Event-ID must be the id of an event."))?)))
}

/// It asks who the caller is again, since what a task shows of its links depends on the present scope.
async fn load_tasks(app: App, request: Arc<Parts>, events: Vec<Event>) -> Result<Vec<Payload>> {
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let call = caller::call(&app, &request).await?;
    let listed = call.sql("SELECT value FROM json_each(:events)").bind_json(":events", &ids);
    let [tasks] = call.read([Payload::select_tasks(&listed)]).await?;
    Payload::join(events, &tasks)
}
