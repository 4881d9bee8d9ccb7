//! The events that a request for a stream asks for.

use std::future::ready;
use std::sync::Arc;

use axum::extract::Query;
use futures::stream::{self, BoxStream, Stream, StreamExt};
use http::request::Parts;
use serde::Deserialize;

use super::caller;
use crate::activity::{self, Event, EventId};
use crate::webhooks::Payload;
use crate::{App, Error, Result};

/// With the limits on a task's size, this bounds the memory that a stream holds for a slow reader.
const TASKS_AT_ONCE: usize = 50;

/// News, after the id from which to resume. The id also moves past events that were not asked for, or a
/// Worker could spend every request on passing over the same ones again.
pub(super) type Step<T> = (EventId, T);

pub(super) struct Feed {
    pub start: EventId,
    /// An empty batch is a heartbeat.
    pub batches: BoxStream<'static, Step<Vec<Event>>>,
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
            None => activity::last_event(&call).await?,
        };
        let mut position = start;
        let batches = activity::follow(call, request.clone(), Some(start)).await?.map(move |mut events| {
            position = events.last().map_or(position, |last| last.id);
            events.retain(|event| project.is_none() || event.project == project);
            (position, events)
        });
        Ok(Self { start, batches: batches.boxed(), request: Arc::new(request.clone()), app })
    }

    /// `None` is a heartbeat. A failed read ends the stream, and the client resumes before what it missed.
    pub fn with_tasks(self) -> impl Stream<Item = Step<Option<Payload>>> + Send {
        let Self { batches, request, app, .. } = self;
        let parts = batches.flat_map(|batch| stream::iter(in_parts(batch)));
        let loaded = parts.then(move |part| load_tasks(app.clone(), Arc::clone(&request), part));
        loaded.scan((), |(), part| ready(part.ok())).flatten()
    }
}

fn last_event_id(request: &Parts) -> Result<Option<EventId>> {
    let Some(given) = request.headers.get("last-event-id") else { return Ok(None) };
    let id = given.to_str().ok().and_then(|text| text.parse().ok());
    Ok(Some(EventId(id.ok_or_else(|| Error::invalid("Last-Event-ID must be the id of an event."))?)))
}

/// It ends with an empty part, unless the last event itself tells the position.
fn in_parts((position, events): Step<Vec<Event>>) -> Vec<Step<Vec<Event>>> {
    let heartbeat = events.last().is_none_or(|last| last.id != position).then(Vec::new);
    events.chunks(TASKS_AT_ONCE).map(<[_]>::to_vec).chain(heartbeat).map(|part| (position, part)).collect()
}

/// It asks who the caller is again, since what a task shows of its links depends on the present scope.
async fn load_tasks(
    app: App,
    request: Arc<Parts>,
    (position, events): Step<Vec<Event>>,
) -> Result<BoxStream<'static, Step<Option<Payload>>>> {
    if events.is_empty() {
        return Ok(stream::iter([(position, None)]).boxed());
    }
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let call = caller::call(&app, &request).await?;
    let listed = call.sql("SELECT value FROM json_each(:events)").bind_json(":events", &ids);
    let [tasks] = call.read([Payload::select_tasks(&listed)]).await?;
    Ok(stream::iter(Payload::join(events, &tasks)?.map(|event| (event.id, Some(event)))).boxed())
}
