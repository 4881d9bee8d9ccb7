use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

#[tokio::test]
async fn a_client_gives_up_an_access_token_or_the_whole_grant_but_only_its_own() {
    let server = Server::shared();
    let (app, other) = (App::register(server).await, App::register(server).await);
    let first = app.connect(&Session::of_new(server, "member").await.1, &[]).await;
    assert_eq!(other.post("/revoke", &[("token", &first.refresh_token)]).await.status(), 400);
    for token in ["unknown", ADMIN_KEY, &first.access_token] {
        assert_eq!(app.post("/revoke", &[("token", token)]).await.status(), 200);
    }
    assert!(!works(server, &first.access_token).await && works(server, ADMIN_KEY).await);

    let second = app.refresh(&first.refresh_token).await.unwrap();
    assert_eq!(app.post("/revoke", &[("token", &second.refresh_token)]).await.status(), 200);
    assert!(!works(server, &second.access_token).await);
    assert_eq!(app.refresh(&first.refresh_token).await, refused("400 invalid_grant"));
}

#[tokio::test]
async fn people_see_and_revoke_their_own_grants_and_admins_change_any() {
    let server = Server::shared();
    let (name, ana) = actor(server, json!({ "type": "human" })).await;
    let (_, bo) = actor(server, json!({ "type": "human" })).await;
    let app = App::register(server).await;
    let tokens = app.connect(&Session::with_key(server, &ana.key).await, &[]).await;
    let grant = &ana.ok("list_grants", json!({})).await["grants"][0];
    assert_eq!(
        [&grant["actor"], &grant["label"], &grant["clientId"]],
        [&format!("{name}/claude"), "Claude", &app.id]
    );
    assert_eq!(bo.ok("list_grants", json!({})).await["grants"], json!([]));
    assert_eq!(bo.err("revoke_grant", json!({ "grantId": grant["id"] })).await["code"], "NOT_FOUND");

    server.admin().ok("update_grant", json!({ "grantId": grant["id"], "role": "read_only" })).await;
    assert_eq!(whoami(server, &tokens.access_token).await["role"], "read_only");
    assert_eq!(app.refresh(&tokens.refresh_token).await.unwrap().scope, "read_only");
    ana.ok("revoke_grant", json!({ "grantId": grant["id"] })).await;
    assert!(!works(server, &tokens.access_token).await);
}

#[tokio::test]
async fn deactivating_the_person_or_deleting_the_client_ends_its_tokens() {
    let (server, admin) = (Server::shared(), Server::shared().admin());
    let (app, (name, session)) = (App::register(server).await, Session::of_new(server, "member").await);
    let tokens = app.connect(&session, &[]).await;
    admin.ok("update_actor", json!({ "name": name, "active": false })).await;
    assert!(!works(server, &tokens.access_token).await);
    assert_eq!(app.refresh(&tokens.refresh_token).await, refused("400 invalid_grant"));

    admin.ok("update_actor", json!({ "name": name, "active": true })).await;
    assert!(works(server, &tokens.access_token).await && !session.works().await);
    assert!(admin.ok("list_clients", json!({ "limit": 1000 })).await.to_string().contains(&app.id));
    admin.ok("delete_client", json!({ "clientId": app.id })).await;
    assert!(!works(server, &tokens.access_token).await);
}

#[tokio::test]
async fn ci_trades_an_agents_key_for_a_token_that_ends_with_the_key() {
    let server = Server::shared();
    let (name, agent) = actor(server, json!({ "role": "worker" })).await;
    let trade = async |id: &str, secret: &str| {
        let form = [("grant_type", "client_credentials"), ("client_secret", secret)];
        tokens(App::known_as(server, id).post("/token", &form).await).await
    };
    let issued = trade(&name, &agent.key).await.unwrap();
    assert_eq!((issued.scope.as_str(), issued.refresh_token.as_str()), ("read_only worker", ""));
    assert_eq!(whoami(server, &issued.access_token).await["name"], name);
    for (id, secret) in
        [(name.as_str(), ""), (&name, &issued.access_token), ("other", &agent.key), ("admin", ADMIN_KEY)]
    {
        assert_eq!(trade(id, secret).await, refused("401 invalid_client"));
    }
    server.admin().ok("rotate_key", json!({ "name": name })).await;
    assert!(!works(server, &issued.access_token).await);
}
