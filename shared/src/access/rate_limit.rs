//! Rate limits, counted in this process's memory: by credential, or else by address.

use std::time::Duration;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, header};

use super::address;
use super::authenticate::{Identified, identify};
use crate::{App, Code, Timestamp};

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);
const STRANGERS: Quota = Quota { per_minute: 100, per_second: 20 };

pub(crate) async fn limit_rate(app: &App, request: Request, next: Next) -> Response {
    let settings = &app.settings.access;
    // Discovery costs less than a refusal, and every client repeats it before each refresh.
    let exempt = request.uri().path().starts_with("/.well-known/");
    let Some(per_minute) = settings.rate_limit.filter(|_| !exempt) else { return next.run(request).await };
    let (mut head, body) = request.into_parts();
    let address = address::of(&head, &settings.trusted_proxies);
    let count_stranger =
        || app.access.usage_by_address.update(address, |usage| STRANGERS.count(usage, app.now()));

    // Here the credential is in the body, so only a refusal shows that the request had none.
    if head.uri.path() == "/token" {
        let response = next.run(Request::from_parts(head, body)).await;
        if !response.status().is_client_error() {
            return response;
        }
        return count_stranger().enforce(app.now(), async { response }).await;
    }

    let identified = identify(app, &head).await;
    let usage = match &identified {
        Ok(bearer) => {
            let quota = Quota { per_minute, per_second: per_minute };
            let key = (bearer.caller.actor, bearer.caller.credential);
            Some(app.access.usage_by_credential.update(key, |usage| quota.count(usage, app.now())))
        }
        Err(error) if error.code == Code::Unauthenticated => Some(count_stranger()),
        // An outage says nothing about the caller.
        Err(_) => None,
    };
    head.extensions.insert(Identified::new(identified));
    let respond = next.run(Request::from_parts(head, body));
    match usage {
        Some(usage) => usage.enforce(app.now(), respond).await,
        None => respond.await,
    }
}

#[derive(Clone, Copy)]
struct Quota {
    per_minute: u32,
    per_second: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    limit: u32,
    minute: Window,
    second: Window,
    /// If the latest request was one too many, when the next may come.
    refused_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Default)]
struct Window {
    ends_at: Timestamp,
    count: u32,
}

impl Window {
    fn at(self, now: Timestamp, length: Duration) -> Self {
        if now < self.ends_at { self } else { Self { ends_at: now + length, count: 0 } }
    }
}

impl Quota {
    /// A refused request uses nothing up, so a client that waits as it was told gets in.
    fn count(self, usage: Option<Usage>, now: Timestamp) -> Usage {
        let usage = usage.unwrap_or_default();
        let (mut minute, mut second) = (usage.minute.at(now, MINUTE), usage.second.at(now, SECOND));
        let windows = [(minute, self.per_minute), (second, self.per_second)].into_iter();
        let refused_until =
            windows.filter(|(window, most)| window.count >= *most).map(|(full, _)| full.ends_at).max();
        if refused_until.is_none() {
            minute.count += 1;
            second.count += 1;
        }
        Usage { limit: self.per_minute, minute, second, refused_until }
    }
}

impl Usage {
    async fn enforce(self, now: Timestamp, respond: impl Future<Output = Response>) -> Response {
        let mut response = match self.refused_until {
            None => respond.await,
            Some(until) => {
                let wait = whole_seconds(until.since(now)).max(1);
                let error = Code::RateLimited.because(format!("Too many requests. Try again in {wait} s."));
                ([(header::RETRY_AFTER, HeaderValue::from(wait))], error.with("retryAfterSeconds", wait))
                    .into_response()
            }
        };
        let headers = response.headers_mut();
        headers.insert("x-ratelimit-limit", self.limit.into());
        headers.insert("x-ratelimit-remaining", (self.limit - self.minute.count).into());
        headers.insert(
            "x-ratelimit-reset",
            whole_seconds(self.minute.ends_at.since(Timestamp::default())).into(),
        );
        response
    }
}

fn whole_seconds(duration: Duration) -> u64 {
    duration.as_secs() + u64::from(duration.subsec_nanos() > 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// How many of the requests at these milliseconds are let in.
    fn admitted(times: impl Iterator<Item = i64>) -> usize {
        let mut usage = None;
        let usages = times.map(|time| {
            usage = Some(STRANGERS.count(usage, Timestamp::from_millis(time)));
            usage.unwrap()
        });
        usages.filter(|usage| usage.refused_until.is_none()).count()
    }

    #[test]
    fn strangers_get_twenty_in_a_second_and_a_hundred_in_a_minute() {
        assert_eq!(admitted(0..1000), 20);
        assert_eq!(admitted(0..60_000), 100);
        assert_eq!(admitted(0..120_000), 200);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn waiting_as_told_is_always_enough(gaps in prop::collection::vec(0..60_u64, 0..400)) {
            let (mut usage, mut now) = (Usage::default(), Timestamp::default());
            for gap in gaps {
                now = now + Duration::from_millis(gap);
                usage = STRANGERS.count(Some(usage), now);
                if let Some(until) = usage.refused_until {
                    prop_assert_eq!(STRANGERS.count(Some(usage), until).refused_until, None);
                }
            }
        }
    }
}
