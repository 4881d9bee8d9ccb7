use taskyard_tests::*;

use super::support::*;

#[tokio::test]
async fn any_role_reads_names_but_only_admins_read_identities_and_limits() {
    let project = Project::new().await;
    let address = format!("{}@Example.com", unique("ana"));
    let arguments = json!({ "type": "human", "identities": [address], "projects": [project.name] });
    let (name, _) = actor(&project.server, arguments).await;
    let (_, reader) = actor(&project.server, json!({ "role": "read_only" })).await;

    let full = project.ok("get_actor", json!({ "name": name.to_uppercase() })).await;
    assert_eq!(full["actor"]["identities"], json!([address.to_lowercase()]));
    assert_eq!(full["actor"]["projects"], json!([project.name]));
    let plain = reader.ok("get_actor", json!({ "name": name })).await;
    assert_eq!((&plain["actor"]["name"], &plain["actor"]["type"]), (&json!(name), &json!("human")));
    let listed = reader.ok("list_actors", json!({ "limit": 1000 })).await.to_string();
    for shown in [plain.to_string(), listed] {
        assert!(shown.contains(&name) && !shown.contains("identities") && !shown.contains("projects"));
    }
}

#[tokio::test]
async fn a_bad_actor_is_refused_with_its_cause() {
    let server = Server::shared();
    let subject = format!("oidc:{}", unique("taken"));
    let (agent, _) = actor(server, json!({ "identities": [subject] })).await;
    let name = unique("refused");
    for (arguments, cause) in [
        (json!({ "name": "ADMIN" }), "exists"),
        (json!({ "name": "аdmin" }), "ASCII"),
        (json!({ "name": "@me" }), "ASCII"),
        (json!({ "name": "nobody/ci" }), "no actor \"nobody\""),
        (json!({ "name": format!("{agent}/ci") }), "only a person's agent"),
        (json!({ "name": name, "role": "root" }), "read_only, worker, member, admin"),
        (json!({ "name": name, "projects": ["nowhere"] }), "no project \"nowhere\""),
        (json!({ "name": name, "identities": ["github:octocat"] }), "number"),
        (json!({ "name": name, "identities": [subject] }), "belongs to another actor"),
    ] {
        let error = server.admin().err("create_actor", arguments).await;
        assert!(text(&error["message"]).contains(cause), "{error}");
    }
    assert_eq!(server.admin().err("get_actor", json!({ "name": name })).await["code"], "NOT_FOUND");
}

#[tokio::test]
async fn an_agent_follows_its_owner_down_and_back() {
    let (kept, other) = (Project::new().await, Project::new().await);
    let (server, admin) = (&kept.server, kept.server.admin());
    let (ana, _) = actor(server, json!({ "type": "human" })).await;
    let arguments =
        json!({ "name": format!("{ana}/ci"), "role": "admin", "projects": [kept.name, other.name] });
    let (_, agent) = actor(server, arguments).await;
    assert_eq!(whoami(server, &agent.key).await["role"], "member");

    admin.ok("update_actor", json!({ "name": ana, "role": "worker", "projects": [kept.name] })).await;
    assert_eq!(whoami(server, &agent.key).await["role"], "worker");
    assert_eq!(project_names(&agent).await, [kept.name.as_str()]);

    admin.ok("update_actor", json!({ "name": ana, "active": false })).await;
    assert!(!works(server, &agent.key).await);
    admin.ok("update_actor", json!({ "name": ana, "active": true, "clear": ["projects"] })).await;
    assert_eq!(project_names(&agent).await.len(), 2);
}

#[tokio::test]
async fn an_agent_that_is_an_admin_cannot_make_or_become_a_person() {
    let server = Server::shared();
    let (_, agent) = actor(server, json!({ "role": "admin" })).await;
    let made = server.admin().ok("create_actor", json!({ "name": unique("ana"), "type": "human" })).await;
    let (ana, key) = (&made["actor"]["name"], &made["keyId"]);
    for (operation, arguments) in [
        ("create_actor", json!({ "name": unique("puppet"), "type": "human" })),
        ("update_actor", json!({ "name": ana, "identities": ["agent@example.com"] })),
        ("create_key", json!({ "name": ana })),
        ("rotate_key", json!({ "name": ana })),
        ("update_key", json!({ "keyId": key, "clear": ["role"] })),
        ("create_sign_in_link", json!({ "name": ana })),
    ] {
        assert_eq!(agent.err(operation, arguments).await["code"], "PERMISSION_DENIED", "{operation}");
    }
    agent.ok("create_actor", json!({ "name": unique("helper") })).await;
}

#[tokio::test]
async fn the_last_admin_stays_and_a_new_admin_key_is_the_way_back_in() {
    let mut server = Server::start(&[]);
    let project = server.project().await;
    actor(&server, json!({ "role": "admin" })).await;
    for mut change in
        [json!({ "active": false }), json!({ "role": "member" }), json!({ "projects": [project.name] })]
    {
        change["name"] = json!("admin");
        assert!(text(&server.admin().err("update_actor", change).await["message"]).contains("last admin"));
    }

    let (_, ana) = actor(&server, json!({ "type": "human", "role": "admin" })).await;
    ana.ok("update_actor", json!({ "name": "admin", "active": false, "role": "read_only" })).await;
    server.restart(&[]);
    assert!(!works(&server, ADMIN_KEY).await, "a restart undid the deactivation");

    let fresh = "a-fresh-admin-key-of-thirty-two-characters";
    server.restart(&[("TASKYARD_ADMIN_KEY", fresh)]);
    assert_eq!(whoami(&server, fresh).await["role"], "admin");
    assert!(!works(&server, ADMIN_KEY).await);
}
