use futures::{StreamExt, stream};
use reqwest::Response;
use taskyard_tests::*;

use super::support::*;

async fn knock(server: &Endpoint, forwarded_for: &str) -> Response {
    http().post(server.url("/mcp")).header("x-forwarded-for", forwarded_for).send().await.unwrap()
}

/// How many of `count` requests without credentials got as far as their 401.
async fn admitted(server: &Endpoint, count: u8, forwarded_for: impl Fn(u8) -> String) -> usize {
    let addresses: Vec<_> = (0..count).map(forwarded_for).collect();
    let responses = futures::future::join_all(addresses.iter().map(|address| knock(server, address))).await;
    assert!(responses.iter().all(|response| matches!(response.status().as_u16(), 401 | 429)));
    responses.iter().filter(|response| response.status() == 401).count()
}

#[tokio::test]
async fn each_credential_has_its_own_allowance_and_is_told_when_to_return() {
    let server = Server::start(&[("TASKYARD_RATE_LIMIT", "3")]);
    let (_, agent) = actor(&server, json!({})).await;
    for remaining in ["2", "1", "0"] {
        let response = ping(&server, &agent.key).await;
        assert_eq!(response.status(), 200);
        assert_eq!(header(&response, "x-ratelimit-limit"), "3");
        assert_eq!(header(&response, "x-ratelimit-remaining"), remaining);
    }
    let refused = ping(&server, &agent.key).await;
    assert_eq!(refused.status(), 429);
    assert!((1..=60).contains(&header(&refused, "retry-after").parse::<u32>().unwrap()));
    assert!(header(&refused, "x-ratelimit-reset").parse::<u64>().unwrap() > 1_700_000_000);
    assert_eq!(refused.json::<Value>().await.unwrap()["error"]["code"], "RATE_LIMITED");
    assert!(works(&server, ADMIN_KEY).await);
}

#[tokio::test]
async fn strangers_are_cut_off_while_credentials_and_discovery_still_pass() {
    let server = Server::start(&[("TASKYARD_RATE_LIMIT", "")]);
    // On the Worker the first request migrates, and each that arrives meanwhile would try to as well.
    assert!(works(&server, ADMIN_KEY).await);
    assert!(admitted(&server, 120, |n| format!("192.0.2.{n}")).await <= 100);
    let metadata = http().get(server.url("/.well-known/oauth-authorization-server")).send().await.unwrap();
    assert_eq!(metadata.status(), 200);
    let agents = stream::iter(0..200).map(|_| works(&server, ADMIN_KEY)).buffer_unordered(40);
    assert!(agents.all(async |works| works).await);
}

#[tokio::test]
async fn an_address_gets_twenty_a_second_and_a_hundred_a_minute() {
    let (server, clock) = StoppedClock::server(&[("TASKYARD_RATE_LIMIT", "")]).await;
    let mut counts = Vec::new();
    for pause in [1, 1, 1, 1, 1, 55, 0] {
        counts.push(admitted(&server, 25, |n| format!("192.0.2.{n}")).await);
        clock.advance(pause);
    }
    assert_eq!(counts, [20, 20, 20, 20, 20, 0, 20]);

    let guess = http().post(server.url("/token")).form(&[("grant_type", "client_credentials")]);
    assert_eq!(guess.send().await.unwrap().status(), 429);
    assert_eq!(ping(&server, "a guess").await.status(), 429);
}

#[tokio::test]
async fn behind_a_trusted_proxy_the_address_that_it_saw_counts() {
    let (server, _) =
        StoppedClock::server(&[("TASKYARD_RATE_LIMIT", ""), ("TASKYARD_TRUSTED_PROXIES", "127.0.0.0/8")])
            .await;
    assert_eq!(admitted(&server, 25, |n| format!("192.0.2.{n}")).await, 25);
    assert_eq!(admitted(&server, 25, |n| format!("192.0.2.{n}, 198.51.100.1")).await, 20);
}
