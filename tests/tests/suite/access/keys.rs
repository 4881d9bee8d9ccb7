use std::time::Duration;

use taskyard_tests::*;

use super::support::*;

#[tokio::test]
async fn a_key_has_its_own_limits_within_its_actors() {
    let (one, two, three) = (Project::new().await, Project::new().await, Project::new().await);
    let (server, admin) = (&one.server, one.server.admin());
    let (name, _) = actor(server, json!({ "projects": [one.name, two.name] })).await;
    let made = admin
        .ok("create_key", json!({ "name": name, "role": "worker", "projects": [two.id, three.name] }))
        .await;
    let client = server.client(&text(&made["apiKey"]));
    assert_eq!(whoami(server, &client.key).await["role"], "worker");
    assert_eq!(project_names(&client).await, [two.name.as_str()]);

    admin.ok("update_key", json!({ "keyId": made["key"]["id"], "projects": [three.name] })).await;
    assert!(project_names(&client).await.is_empty(), "limits that do not meet reach nothing");

    admin
        .ok("update_key", json!({ "keyId": made["key"]["id"], "role": "admin", "clear": ["projects"] }))
        .await;
    assert_eq!(whoami(server, &client.key).await["role"], "member");
    assert_eq!(project_names(&client).await.len(), 2);
}

#[tokio::test]
async fn rotating_or_revoking_a_key_ends_it_and_its_sessions_and_no_other() {
    let (server, admin) = (Server::shared(), Server::shared().admin());
    let (name, first) = actor(server, json!({ "type": "human" })).await;
    let session = Session::with_key(server, &first.key).await;
    let rotated = admin.ok("rotate_key", json!({ "name": name })).await;
    assert!(!works(server, &first.key).await && !session.works().await);

    let (key, other) = (text(&rotated["apiKey"]), admin.ok("create_key", json!({ "name": name })).await);
    let session = Session::with_key(server, &key).await;
    assert!(
        text(&admin.err("rotate_key", json!({ "name": name })).await["message"]).contains("several keys")
    );
    admin.ok("revoke_key", json!({ "keyId": rotated["key"]["id"] })).await;
    assert!(!works(server, &key).await && !session.works().await);
    assert!(works(server, &text(&other["apiKey"])).await);
    assert_eq!(admin.ok("list_keys", json!({ "name": name })).await["keys"], json!([other["key"]]));
}

#[tokio::test]
async fn the_configured_admin_key_is_changed_only_by_its_setting() {
    let error = Server::shared().admin().err("revoke_key", json!({ "keyId": 1 })).await;
    assert!(text(&error["message"]).contains("TASKYARD_ADMIN_KEY"));
}

#[tokio::test]
async fn a_key_expires_with_its_sessions_and_is_pruned_a_day_later() {
    let server = InProcess::start(&[]).await;
    let (name, _) = actor(&server, json!({ "type": "human" })).await;
    let past = server.admin().err("create_key", json!({ "name": name, "expiresAt": "2020-01-01" })).await;
    assert!(text(&past["message"]).contains("already passed"));
    let expiry = server.app.now() + Duration::from_secs(3600);
    let key =
        text(&server.admin().ok("create_key", json!({ "name": name, "expiresAt": expiry })).await["apiKey"]);
    let session = Session::with_key(&server, &key).await;
    assert!(works(&server, &key).await && session.works().await);

    server.advance(Duration::from_secs(3600));
    assert!(!works(&server, &key).await && !session.works().await);
    server.advance(Duration::from_secs(24 * 3600));
    server.app.maintain().await.unwrap();
    for table in ["credentials", "secrets"] {
        let left: u32 =
            server.database.query(&format!("SELECT count(*) FROM {table}")).await.scalar().unwrap();
        assert_eq!(left, 2, "{table} should hold the admin's key and the person's first");
    }
}

#[tokio::test]
async fn no_secret_is_stored_or_shown_twice() {
    let server = InProcess::start(&[]).await;
    let client = json!({ "name": "app", "redirectUris": ["https://app.example/"], "confidential": true });
    let mut secrets = vec![ADMIN_KEY.to_owned()];
    for (operation, mut arguments, field) in [
        ("create_actor", json!({ "name": "ana", "type": "human" }), "apiKey"),
        ("create_key", json!({ "name": "ana" }), "apiKey"),
        ("create_sign_in_link", json!({ "name": "ana" }), "url"),
        ("create_client", client, "clientSecret"),
    ] {
        arguments["requestId"] = json!(operation);
        let mut first = server.admin().ok(operation, arguments.clone()).await;
        let secret = text(&first.as_object_mut().unwrap().shift_remove(field).unwrap());
        secrets.push(secret.rsplit('=').next().unwrap().to_owned());
        assert_eq!(server.admin().ok(operation, arguments).await, first, "{operation}");
    }
    let sent = format!("{:?}", server.database.take_batches());
    assert!(secrets.iter().all(|secret| !sent.contains(secret)), "a secret reached the database");
}

#[tokio::test]
async fn authenticating_costs_one_read_and_then_nothing() {
    let (server, _) = StoppedClock::server(&[("TASKYARD_RATE_LIMIT", "")]).await;
    server.database.take_batches();
    assert!(works(&server, ADMIN_KEY).await && works(&server, ADMIN_KEY).await);
    let modes: Vec<_> = server.database.take_batches().iter().map(|batch| batch.mode).collect();
    assert_eq!(modes, [taskyard_core::db::Mode::Read]);
}
