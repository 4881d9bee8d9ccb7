//! `subscriptions/listen`: a stream that says when a resource has changed.

use axum::response::Response;
use futures::{StreamExt, stream};
use http::request::Parts;
use serde_json::{Value, json};

use super::endpoint::refuse;
use super::message::{Answer, Content, Message, Notification, Reply};
use super::resources::Address;
use super::sse;
use crate::activity::{self, Event};
use crate::catalog::Call;

const MAX_URIS: usize = 1000;

pub(super) async fn open(call: Call, request: Parts, id: Value, message: Message) -> Response {
    let wanted = message.param("notifications").and_then(|filter| filter["resourceSubscriptions"].as_array());
    let uris = wanted.into_iter().flatten().filter_map(Value::as_str).take(MAX_URIS);
    let watched: Vec<(String, Address)> = uris
        .filter_map(|uri| Some((uri.to_owned(), Address::parse(uri).ok()?)))
        .filter(|(_, address)| call.caller.permit(&address.entry.spec).is_ok())
        .collect();
    let events = match activity::follow(call, request, None).await {
        Ok(events) => events,
        Err(error) => return refuse(error.code.status(), Some(id), error.into()),
    };

    let meta = json!({ "io.modelcontextprotocol/subscriptionId": id });
    let uris: Vec<_> = watched.iter().map(|(uri, _)| uri).collect();
    let honoured = if uris.is_empty() { json!({}) } else { json!({ "resourceSubscriptions": uris }) };
    let acknowledged = json!({ "_meta": meta, "notifications": honoured });
    let opening = sse::message(&Notification::new("notifications/subscriptions/acknowledged", acknowledged));
    let ended = Content::Other(json!({ "resultType": "complete", "_meta": meta }));
    let closing = sse::message(&Reply::to(id, Ok(Answer { content: ended, modern: None })));
    let updates = events.map(move |events| updates(&watched, &events, &meta));
    sse::respond(stream::iter([opening]).chain(updates).chain(stream::iter([closing])))
}

fn updates(watched: &[(String, Address)], events: &[Event], meta: &Value) -> String {
    let touched =
        watched.iter().filter(|(_, address)| events.iter().any(|event| address.is_touched_by(event)));
    let notify = |(uri, _): &(String, _)| {
        sse::message(&Notification::new(
            "notifications/resources/updated",
            json!({ "_meta": meta, "uri": uri }),
        ))
    };
    Some(touched.map(notify).collect::<String>())
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| sse::KEEP_ALIVE.to_owned())
}
