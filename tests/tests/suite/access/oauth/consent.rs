use taskyard_tests::*;

use super::app::*;
use crate::access::support::*;

#[tokio::test]
async fn the_page_names_the_client_and_the_host_as_text_and_cannot_be_framed() {
    let server = Server::shared();
    let (_, session) = Session::of_new(server, "admin").await;
    let metadata = json!({ "client_name": "<b>App</b>", "redirect_uris": [REDIRECT] });
    let app = App::known_as(
        server,
        &text(&register(server, metadata).await.json::<Value>().await.unwrap()["client_id"]),
    );
    let request = app.request(&[("scope", "admin")]);
    let stranger = http().get(server.url(&request)).send().await.unwrap();
    assert!(header(&stranger, "location").starts_with("/sign-in?next=%2Fauthorize"));

    let response = session.get(&request).await;
    assert!(header(&response, "content-security-policy").contains("frame-ancestors 'none'"));
    let page = response.text().await.unwrap();
    assert!(
        page.contains("Connect &lt;b&gt;App&lt;/b&gt;?") && page.contains("<strong>app.example</strong>")
    );
    assert!(page.contains(r#"value="member" checked"#), "admin is never chosen for the person");
}

#[tokio::test]
async fn either_answer_is_a_303_with_state_and_iss() {
    let server = Server::shared();
    let (app, (_, session)) = (App::register(server).await, Session::of_new(server, "member").await);
    for (decision, error) in [("approve", None), ("deny", Some("access_denied"))] {
        let answer = callback(&decide(&session, &app.request(&[]), &[("decision", decision)]).await);
        assert_eq!((answer["state"].as_str(), &answer["iss"]), ("a b&c", &server.url("")));
        assert_eq!(
            (answer.get("error").map(String::as_str), answer.contains_key("code")),
            (error, error.is_none())
        );
    }
}

#[tokio::test]
async fn approval_needs_this_sessions_own_form() {
    let server = Server::shared();
    let request = App::register(server).await.request(&[]);
    let ((_, victim), (_, other)) =
        (Session::of_new(server, "member").await, Session::of_new(server, "member").await);
    for token in ["", &csrf_token(&other, &request).await] {
        error_page(decide(&victim, &request, &[("csrf_token", token)]).await).await;
    }
    let with_key = server.admin().request(reqwest::Method::GET, &request).send().await.unwrap();
    assert!(header(&with_key, "location").starts_with("/sign-in"), "a key is not a person");
    assert_eq!(victim.get("/api/grants").await.json::<Value>().await.unwrap()["grants"], json!([]));
}

#[tokio::test]
async fn the_agent_works_under_its_own_name_with_the_chosen_role_and_projects() {
    let (one, two) = (Project::new().await, Project::new().await);
    let server = &one.server;
    let (app, (ana, session)) = (App::register(server).await, Session::of_new(server, "member").await);
    let narrow =
        app.connect(&session, &[("role", "worker"), ("project", &one.name), ("project", &two.name)]).await;
    let wide = app.connect(&session, &[]).await;

    assert_eq!(narrow.scope, "read_only worker");
    for (tokens, role) in [(&narrow, "worker"), (&wide, "member")] {
        let me = whoami(server, &tokens.access_token).await;
        assert_eq!([&me["name"], &me["type"], &me["role"]], [&format!("{ana}/claude"), "ai_agent", role]);
    }
    assert_eq!(project_names(&server.client(&narrow.access_token)).await.len(), 2);
}

#[tokio::test]
async fn nobody_grants_more_than_they_have() {
    let (own, other) = (Project::new().await, Project::new().await);
    let (server, app) = (&own.server, App::register(&own.server).await);
    let (ana, _) = actor(server, json!({ "type": "human", "role": "admin" })).await;
    let key = own.ok("create_key", json!({ "name": ana, "role": "member", "projects": [own.name] })).await;
    let session = Session::with_key(server, &text(&key["apiKey"])).await;
    for choice in [("role", "admin"), ("project", &other.name)] {
        error_page(decide(&session, &app.request(&[]), &[choice]).await).await;
    }
    let tokens = app.connect(&session, &[]).await;
    assert_eq!(project_names(&server.client(&tokens.access_token)).await, [own.name.as_str()]);

    own.ok("update_actor", json!({ "name": format!("{ana}/claude"), "active": false })).await;
    assert!(error_page(decide(&session, &app.request(&[]), &[]).await).await.contains("deactivated"));
}

#[tokio::test]
async fn a_faulty_request_goes_back_to_the_client_but_never_redirects_a_stranger() {
    let server = Server::shared();
    let (app, (_, session)) = (App::register(server).await, Session::of_new(server, "member").await);
    for (change, error) in [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
    ] {
        let request = app.request(&[change]);
        assert_eq!(callback(&session.get(&request).await)["error"], error, "{change:?}");
        assert!(error_page(http().get(server.url(&request)).send().await.unwrap()).await.contains(error));
    }
    let twice = format!("{}&client_id=other", app.request(&[]));
    assert!(error_page(session.get(&twice).await).await.contains("more than once"));
}
