use std::collections::HashSet;

use futures::future::join_all;
use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

/// Moves the times of an app's tokens into the past, which works on a host whose clock cannot be moved.
async fn age(server: &Server, app: &App, minutes: u32) {
    let by = minutes * 60_000;
    let update = format!(
        "UPDATE secrets SET used_at = used_at - {by}, expires_at = expires_at - {by}
         WHERE credential IN (SELECT id FROM credentials WHERE client = '{}')",
        app.id
    );
    server.database().query(&update).await;
}

#[tokio::test]
async fn twenty_clients_on_one_grant_refresh_at_once_under_the_default_rate_limits() {
    let server = Server::start(&[("TASKYARD_RATE_LIMIT", "")]);
    let app = App::register(&server).await;
    let shared = app.connect(&Session::with_key(&server, ADMIN_KEY).await, &[]).await;
    age(&server, &app, 61).await;

    let pairs = join_all((0..20).map(async |_| {
        assert!(!works(&server, &shared.access_token).await);
        let own = app.refresh(&shared.refresh_token).await.unwrap();
        assert!(works(&server, &own.access_token).await);
        own
    }))
    .await;
    assert_eq!(pairs.iter().map(|pair| &pair.refresh_token).collect::<HashSet<_>>().len(), 20);

    age(&server, &app, 61).await;
    for renewed in join_all(pairs.iter().map(|pair| app.refresh(&pair.refresh_token))).await {
        assert!(works(&server, &renewed.unwrap().access_token).await);
    }
}

#[tokio::test]
async fn reuse_works_for_an_hour_from_the_first_use_and_then_revokes_the_grant() {
    let server = Server::shared();
    let app = App::register(server).await;
    let first = app.connect(&Session::of_new(server, "member").await.1, &[]).await;
    assert!(!works(server, &first.refresh_token).await);
    let sibling = app.refresh(&first.refresh_token).await.unwrap();
    for minutes in [8, 45] {
        age(server, &app, minutes).await;
        assert!(works(server, &app.refresh(&first.refresh_token).await.unwrap().access_token).await);
    }
    let latest = app.refresh(&sibling.refresh_token).await.unwrap();

    age(server, &app, 8).await;
    assert_eq!(app.refresh(&first.refresh_token).await, refused("400 invalid_grant"));
    assert!(!works(server, &latest.access_token).await);
    assert_eq!(app.refresh(&latest.refresh_token).await, refused("400 invalid_grant"));
}
