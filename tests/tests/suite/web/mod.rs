//! The web board, REST, live streams and webhooks.

mod browser;
pub mod listeners;
mod pages;
mod receiver;
mod rest;
mod retries;
mod schemathesis;
mod streams;
mod webhooks;

use taskyard_tests::*;

/// The key of a new actor. Its name is made unique to `project`, as the server is shared.
async fn key_for(project: &Project, role: &str, limited: bool) -> String {
    let name = format!("{role}-{limited}-{}", project.name);
    let projects = if limited { vec![&project.name] } else { vec![] };
    let actor = json!({ "name": name, "type": "human", "role": role, "projects": projects });
    project.ok("create_actor", actor).await["apiKey"].as_str().unwrap().into()
}

/// The `Cookie` header of a browser that has signed in with `key`.
async fn sign_in(server: &Endpoint, key: &str) -> String {
    let request = http().post(server.url("/sign-in")).header("Origin", server.url(""));
    let response = request.form(&[("key", key)]).send().await.unwrap();
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}
