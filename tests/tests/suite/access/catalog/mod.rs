//! Every operation in the catalog, as every kind of caller. A new operation is covered without an edit here.

mod arguments;
mod world;

use arguments::{plain, probes};
use taskyard_core::access::Role;
use taskyard_core::catalog::{Effect, Entry, entries};
use taskyard_tests::*;
use world::{World, contents};

use super::support::*;

#[tokio::test]
async fn without_credentials_every_operation_is_401() {
    let server = Server::shared();
    for entry in entries() {
        let (name, (method, route)) = (entry.spec.name, &entry.spec.route);
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name } });
        let rest = server.url(&format!("/api{}", route.replace(['{', '}'], "")));
        for request in [http().post(server.url("/mcp/all")).json(&call), http().request(method.clone(), rest)]
        {
            assert_eq!(request.send().await.unwrap().status(), 401, "{name}");
        }
    }
}

#[tokio::test]
async fn each_role_is_shown_and_allowed_exactly_its_operations_and_a_refusal_changes_nothing() {
    let server = Server::start(&[]);
    let database = server.database();
    for &role in Role::ALL {
        let (name, client) = actor(&server, json!({ "role": role })).await;
        let admin_key = server.admin().ok("create_key", json!({ "name": "admin" })).await;
        let world = World::build(&server.client(&text(&admin_key["apiKey"]))).await;
        let listed = client.rpc("tools/list", json!({})).await["result"]["tools"].take();
        let before = contents(&database, None).await;
        let (refused, allowed): (Vec<_>, Vec<_>) = entries().partition(|entry| role < entry.spec.role);
        let names: Vec<_> = listed.as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect();

        for entry in refused {
            let error = client.err(entry.spec.name, plain(entry, &world)).await;
            assert_eq!(error["code"], "PERMISSION_DENIED", "{name} called {}", entry.spec.name);
            assert!(!names.iter().any(|name| name == entry.spec.name));
        }
        assert!(contents(&database, None).await == before, "a refused call by {role} changed something");
        for entry in allowed {
            let outcome = client.call(entry.spec.name, plain(entry, &world)).await;
            let error = outcome.err().unwrap_or_default();
            let by_role = error["message"]
                .as_str()
                .is_some_and(|why| why.starts_with(&format!("{} needs the", entry.spec.name)));
            assert!(!by_role, "{role} was refused: {error}");
            assert_ne!(error["code"], "EXECUTION_FAILED", "{}", entry.spec.name);
            assert!(names.iter().any(|name| name == entry.spec.name), "{}", entry.spec.name);
            assert!(role > Role::ReadOnly || entry.spec.effect == Effect::Read, "{}", entry.spec.name);
        }
        assert!(
            role > Role::ReadOnly || contents(&database, None).await == before,
            "read_only changed something"
        );
    }
}

/// The caller is an admin and holds both projects' leases, so nothing but its key's limit is in its way.
#[tokio::test]
async fn a_key_limited_to_one_project_neither_reads_nor_changes_another() {
    let server = Server::start(&[]);
    let database = server.database();
    let (name, unlimited) = actor(&server, json!({ "role": "admin" })).await;
    let (hidden, mut faults) = (World::build(&unlimited).await, Vec::new());
    let limited = async |project: &str| {
        let made = server.admin().ok("create_key", json!({ "name": name, "projects": [project] })).await;
        server.client(&text(&made["apiKey"]))
    };
    let (server_wide, others): (Vec<_>, Vec<_>) = entries().partition(|entry| entry.spec.server_wide);
    let client = limited(&hidden.project).await;
    for entry in server_wide {
        let error = client.err(entry.spec.name, plain(entry, &hidden)).await;
        assert_eq!(error["code"], "PERMISSION_DENIED", "{}", entry.spec.name);
    }

    for entry in others {
        let (operation, own) = (entry.spec.name, World::build(&unlimited).await);
        own.depend_on(&hidden, &unlimited).await;
        hidden.make_news(&server.admin()).await;
        let (client, before) = (limited(&own.project).await, contents(&database, Some(&hidden)).await);
        let innocent = ask(&client, entry, &plain(entry, &own)).await.to_string();
        if innocent.contains(&hidden.project) || innocent.contains(&hidden.secret) {
            faults.push(format!("{operation} showed the other project unasked: {innocent}"));
        }
        let by_url = (client.in_project(&hidden.project), plain(entry, &hidden));
        let by_argument = probes(entry, &own, &hidden).into_iter().map(|probe| (client.clone(), probe));
        for (client, arguments) in by_argument.chain([by_url]) {
            let reply = ask(&client, entry, &arguments).await;
            if reached(&hidden, &own, &arguments, &reply) || reply.to_string().contains("EXECUTION_FAILED") {
                faults.push(format!("{operation} {arguments} answered {reply}"));
            }
        }
        if contents(&database, Some(&hidden)).await != before {
            faults.push(format!("{operation} changed the other project"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Without this, probes that were merely invalid would pass the test above.
#[tokio::test]
async fn the_same_probes_do_reach_the_other_project_when_the_key_has_no_limit() {
    let server = Server::start(&[]);
    let (_, client) = actor(&server, json!({ "role": "admin" })).await;
    let (own, mut missed) = (World::build(&client).await, Vec::new());
    'operations: for entry in entries().filter(|entry| !entry.spec.server_wide) {
        let hidden = World::build(&client).await;
        for arguments in probes(entry, &own, &hidden) {
            if reached(&hidden, &own, &arguments, &ask(&client, entry, &arguments).await) {
                continue 'operations;
            }
        }
        missed.push(entry.spec.name);
    }
    // A few operations concern no project, or need arguments that no schema can suggest.
    assert!(missed.len() * 8 < entries().count(), "the probes say nothing about {missed:?}");
}

/// The whole reply, with its notifications.
async fn ask(client: &Client, entry: &Entry, arguments: &Value) -> Value {
    client.rpc("tools/call", json!({ "name": entry.spec.name, "arguments": arguments })).await
}

/// Whether a reply quotes `hidden`, or is a success for a call that was about nothing else.
fn reached(hidden: &World, own: &World, arguments: &Value, reply: &Value) -> bool {
    let succeeded = reply["result"]["structuredContent"].is_object();
    reply.to_string().contains(&hidden.secret)
        || (succeeded && hidden.is_subject_of(arguments) && !own.is_subject_of(arguments))
}
