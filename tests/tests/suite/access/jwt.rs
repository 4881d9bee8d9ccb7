use taskyard_tests::*;

use super::support::*;

#[tokio::test]
async fn a_jwt_is_its_actor_only_if_every_check_passes() {
    let issuer = Issuer::start();
    let server = Server::start(&[("TASKYARD_JWT_ISSUER", &issuer.url)]);
    let (name, _) = actor(&server, json!({ "role": "worker", "identities": ["jwt:repo:acme/app"] })).await;
    let good = json!({ "sub": "repo:acme/app", "aud": ["elsewhere", server.url("/mcp")] });
    for key in ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"] {
        let token = issuer.sign(key, good.clone()).await;
        let me = whoami(&server, &token).await;
        assert_eq!((&me["name"], &me["role"]), (&json!(name), &json!("worker")), "{key}");

        let other = issuer.sign(key, json!({ "sub": "someone else" })).await;
        let (signed, _) = token.rsplit_once('.').unwrap();
        for signature in [other.rsplit_once('.').unwrap().1, "AAAA", ""] {
            assert!(!works(&server, &format!("{signed}.{signature}")).await, "{key} with {signature:?}");
        }
    }

    for key in ["stranger", "next", "shared", "none"] {
        assert!(!works(&server, &issuer.sign(key, good.clone()).await).await, "signed by {key}");
    }
    for (claim, value) in [
        ("aud", json!("https://other.example")),
        ("aud", json!(null)),
        ("iss", json!("https://other.example")),
        ("exp", json!(1_000_000_000)),
        ("exp", json!(null)),
        ("nbf", json!(100_000_000_000_u64)),
        ("sub", json!("admin")),
    ] {
        let mut claims = good.clone();
        claims[claim] = value;
        assert!(!works(&server, &issuer.sign("ES256", claims.clone()).await).await, "{claims}");
    }

    let token = issuer.sign("ES256", good).await;
    server.admin().ok("update_actor", json!({ "name": name, "active": false })).await;
    assert!(!works(&server, &token).await);
}

#[tokio::test]
async fn new_keys_are_noticed_and_an_issuers_outage_signs_nobody_out() {
    let mut issuer = Issuer::start();
    let (server, clock) = StoppedClock::server(&[
        ("TASKYARD_JWT_ISSUER", "acme"),
        ("TASKYARD_JWT_AUDIENCE", "taskyard"),
        ("TASKYARD_JWT_JWKS_URL", &format!("{}/jwks", issuer.url)),
    ])
    .await;
    actor(&server, json!({ "identities": ["jwt:ci"] })).await;
    let claims = json!({ "iss": "acme", "sub": "ci", "aud": "taskyard", "exp": 100_000_000_000_u64 });
    let token = issuer.sign("next", claims).await;
    assert!(!works(&server, &token).await);

    http().post(format!("{}/rotate", issuer.url)).send().await.unwrap();
    assert!(!works(&server, &token).await, "an unknown key must not cause a fetch each time");
    clock.advance(10);
    assert!(works(&server, &token).await);

    issuer.process.kill();
    clock.advance(3600);
    assert!(works(&server, &token).await, "the last good keys stand in");
    clock.advance(24 * 3600);
    assert_eq!(ping(&server, &token).await.status(), 503);
}

#[test]
fn half_a_configuration_is_refused_by_name() {
    assert!(refusal(&[("TASKYARD_JWT_AUDIENCE", "x")]).contains("TASKYARD_JWT_ISSUER"));
    assert!(refusal(&[("TASKYARD_JWT_ISSUER", "http://id.example")]).contains("https"));
    assert!(refusal(&[("TASKYARD_GITHUB_CLIENT_ID", "x")]).contains("TASKYARD_GITHUB_CLIENT_SECRET"));
    assert!(refusal(&[("TASKYARD_ALLOW_LIST", "example.com")]).contains("email address"));
}
