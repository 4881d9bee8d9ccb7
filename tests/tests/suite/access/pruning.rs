//! What has run out leaves the database, by the host's own chores.

use taskyard_tests::*;

use super::support::*;

const LEFT: &str = "SELECT kind FROM credentials UNION ALL SELECT purpose FROM secrets
                    UNION ALL SELECT source FROM clients UNION ALL SELECT 'request' FROM requests ORDER BY 1";

#[tokio::test]
async fn the_host_prunes_links_sessions_tokens_registrations_and_request_records() {
    let server = Server::start(&[]);
    let (name, agent) = actor(&server, json!({ "requestId": "once" })).await;
    server.admin().ok("create_sign_in_link", json!({ "name": "admin" })).await;
    Session::with_key(&server, ADMIN_KEY).await;
    let trade = http().post(server.url("/token")).basic_auth(name, Some(&agent.key));
    trade.form(&[("grant_type", "client_credentials")]).send().await.unwrap();
    let app = json!({ "redirect_uris": ["https://app.example/"] });
    http().post(server.url("/register")).json(&app).send().await.unwrap();
    let database = server.database();
    let left = async || database.query(LEFT).await.column::<String>().unwrap().join(" ");
    assert_eq!(left().await, "access admin_key dynamic key key key link link request session session");

    // A real host's clock cannot be moved, so the rows are made 40 days older instead.
    for table in ["credentials", "secrets", "clients"] {
        database.query(&format!("UPDATE {table} SET expires_at = expires_at - 40 * 86400000")).await;
    }
    database.query("UPDATE requests SET created_at = created_at - 40 * 86400000").await;

    eventually(async || (left().await == "admin_key key key key").then_some(())).await;
}
