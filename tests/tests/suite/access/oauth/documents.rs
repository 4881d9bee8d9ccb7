use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

/// A client whose metadata document the test can change.
struct Publisher {
    id: String,
    /// The status, the body, and how often they were fetched.
    state: Arc<Mutex<(u16, String, usize)>>,
}

impl Publisher {
    async fn start(changes: Value) -> Self {
        let state = Arc::new(Mutex::new((200, String::new(), 0)));
        let shared = state.clone();
        let serve = move || {
            let (status, body, fetches) = &mut *shared.lock().unwrap();
            *fetches += 1;
            std::future::ready((
                StatusCode::from_u16(*status).unwrap(),
                [("location", "/moved")],
                body.clone(),
            ))
        };
        let publisher =
            Self { id: format!("{}/client.json", mock(Router::new().fallback(serve)).await), state };
        publisher.publish(200, changes);
        publisher
    }

    fn publish(&self, status: u16, changes: Value) {
        let mut document =
            json!({ "client_id": self.id, "client_name": "Claude Code", "redirect_uris": [REDIRECT] });
        document.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let mut state = self.state.lock().unwrap();
        (state.0, state.1) = (status, document.to_string());
    }

    fn fetches(&self) -> usize {
        self.state.lock().unwrap().2
    }
}

async fn start() -> (Server, Session) {
    let server = Server::start(&[("TASKYARD_ALLOW_PRIVATE_CLIENTS", "true")]);
    let session = Session::with_key(&server, ADMIN_KEY).await;
    (server, session)
}

#[tokio::test]
async fn a_good_document_is_cached_and_outlasts_its_host_until_it_is_withdrawn() {
    let ((server, session), publisher) = (start().await, Publisher::start(json!({})).await);
    let (app, database) = (App::known_as(&server, &publisher.id), server.database());
    let tokens = app.connect(&session, &[]).await;
    assert_eq!(whoami(&server, &tokens.access_token).await["name"], "admin/claude-code");
    assert_eq!(publisher.fetches(), 1);

    let page_once_due = async |status, changes| {
        publisher.publish(status, changes);
        database.query("UPDATE clients SET stale_at = 0").await;
        session.get(&app.request(&[])).await.text().await.unwrap()
    };
    assert!(page_once_due(200, json!({ "client_name": "Renamed" })).await.contains("Connect Renamed?"));
    assert!(page_once_due(403, json!({})).await.contains("Connect Renamed?"));
    assert!(page_once_due(404, json!({})).await.contains("status 404"));
    assert_eq!(publisher.fetches(), 4);
}

#[tokio::test]
async fn a_bad_document_is_refused_with_its_cause_and_not_cached() {
    let ((server, session), publisher) = (start().await, Publisher::start(json!({})).await);
    let request = App::known_as(&server, &publisher.id).request(&[]);
    let cases = [
        (302, json!({}), "status 302"),
        (203, json!({}), "status 203"),
        (200, json!({ "client_id": "https://claude.example/client.json" }), "another client_id"),
        (200, json!({ "redirect_uris": null }), "not valid"),
        (200, json!({ "token_endpoint_auth_method": "client_secret_basic" }), "private_key_jwt"),
        (200, json!({ "padding": "x".repeat(20_000) }), "too large"),
    ];
    for (fetches, (status, changes, cause)) in (1..).zip(cases) {
        publisher.publish(status, changes);
        assert!(error_page(session.get(&request).await).await.contains(cause), "{cause}");
        assert_eq!(publisher.fetches(), fetches);
    }
    publisher.publish(200, json!({}));
    assert_eq!(session.get(&request).await.status(), 200);
}

#[tokio::test]
async fn by_default_nothing_private_is_fetched_but_an_admin_can_stand_in_for_a_document() {
    let (server, publisher) = (Server::shared(), Publisher::start(json!({})).await);
    let (_, session) = Session::of_new(server, "member").await;
    for (id, cause) in
        [(publisher.id.clone(), "https"), (publisher.id.replace("http:", "https:"), "public address")]
    {
        assert!(
            error_page(session.get(&App::known_as(server, &id).request(&[])).await).await.contains(cause)
        );
    }
    let arguments = json!({ "name": "Claude", "clientId": publisher.id, "redirectUris": [REDIRECT] });
    server.admin().ok("create_client", arguments).await;
    assert!(
        works(server, &App::known_as(server, &publisher.id).connect(&session, &[]).await.access_token).await
    );
    assert_eq!(publisher.fetches(), 0);
}

#[tokio::test]
async fn a_client_like_chatgpt_may_sign_an_assertion_or_not_but_a_bad_one_fails() {
    let ((server, session), issuer) = (start().await, Issuer::start());
    for also_public in [true, false] {
        let methods = if also_public { json!(["none", "private_key_jwt"]) } else { json!([]) };
        let publisher = Publisher::start(json!({
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": methods,
            "jwks_uri": format!("{}/jwks", issuer.url),
        }))
        .await;
        let app = App::known_as(&server, &publisher.id);
        let assert_as = async |key, audience: &str| {
            let assertion = issuer.sign(key, json!({ "iss": app.id, "sub": app.id, "aud": audience })).await;
            let kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
            let form = [("client_id", ""), ("client_assertion_type", kind), ("client_assertion", &assertion)];
            app.exchange(&app.code(&session).await, &form).await
        };
        assert!(assert_as("RS256", &server.url("/token")).await.is_ok());
        assert_eq!(assert_as("stranger", &server.url("/token")).await, refused("401 invalid_client"));
        assert_eq!(assert_as("RS256", "https://other.example/token").await, refused("401 invalid_client"));
        assert_eq!(app.exchange(&app.code(&session).await, &[]).await.is_ok(), also_public);
    }
}
