//! Each of an operation's database calls fails in turn, before or after it has taken effect.

use std::time::Duration;

use taskyard_core::catalog::{self, Effect};
use taskyard_tests::*;

use crate::access::oauth::app::App;
use crate::access::support::{Session, actor};

/// Calls on a project where task 1 is claimed under `$LEASE`, 3 depends on 2, 4 has failed, 5 is deleted,
/// 6 has an open question and 7 awaits review.
const CALLS: &str = r#"
    update_project          {"instructions": "Be brief."}
    init_project_rules      {"rules": {"notes": ["Write tests."]}}
    create_task_type        {"name": "audit", "template": "Audit {{path}}", "requestId": "$PROJECT"}
    update_task_type        {"typeId": "chore", "maxRetries": 1}
    create_task             {"title": "New", "dependsOn": ["$PROJECT/2"], "requestId": "$PROJECT"}
    create_tasks            {"tasks": [{"key": "a", "title": "A"}, {"title": "B", "dependsOn": ["a"]}], "requestId": "$PROJECT"}
    update_task             {"taskId": "$PROJECT/2", "priority": "high"}
    delete_task             {"taskId": "$PROJECT/3"}
    restore_task            {"taskId": "$PROJECT/5"}
    retry_task              {"taskId": "$PROJECT/4"}
    bulk_update             {"action": "cancel", "status": "queued"}
    move_tasks              {"toProjectId": "elsewhere", "taskIds": ["$PROJECT/4"]}
    transition_task         {"taskId": "$PROJECT/1", "transition": "cancel"}
    get_next_task           {"agentName": "second"}
    execute_task            {"taskId": "$PROJECT/2", "agentName": "second"}
    complete_task           {"leaseId": "$LEASE", "result": "Done"}
    complete_task           {"leaseId": "$LEASE", "next": true}
    fail_task               {"leaseId": "$LEASE", "error": "No"}
    release_task            {"leaseId": "$LEASE"}
    extend_task_lease       {"leaseId": "$LEASE", "checkpoint": "Halfway"}
    cleanup_expired_leases  {}
    add_comment             {"taskId": "$PROJECT/2", "body": "A note", "requestId": "$PROJECT"}
    add_dependency          {"taskId": "$PROJECT/1", "dependsOn": "$PROJECT/2", "requestId": "$PROJECT"}
    remove_dependency       {"taskId": "$PROJECT/3", "dependsOn": "$PROJECT/2"}
    plan_task               {"content": "Ship it", "requestId": "$PROJECT"}
    split_tasks             {"taskId": "$PROJECT/2", "subtasks": [{"title": "Half"}], "requestId": "$PROJECT"}
    ask_question            {"leaseId": "$LEASE", "question": "Which?"}
    answer_question         {"taskId": "$PROJECT/6", "answer": "That one"}
    verify_task             {"taskId": "$PROJECT/7", "issues": ["It is wrong"]}
    research_mode           {"topic": "Leases"}
    create_project          {"name": "$PROJECT-twin", "requestId": "$PROJECT"}
    set_workflow            {"workflow": $WORKFLOW}
    update_comment          {"commentId": $COMMENT, "body": "Edited"}
    add_attachment          {"taskId": "$PROJECT/2", "type": "git_branch", "reference": "main", "requestId": "$PROJECT"}
    remove_attachment       {"attachmentId": $ATTACHMENT}
    import_tasks            {"projectId": "$PROJECT", "tasks": [{"key": "a", "title": "A"}]}
    link_imported_tasks     {"projectId": "$PROJECT", "tasks": [{"key": $IMPORTED}]}
    create_actor            {"name": "$PROJECT", "requestId": "$PROJECT"}
    update_actor            {"name": $ACTOR, "role": "worker"}
    create_sign_in_link     {"name": $ACTOR, "requestId": "$PROJECT"}
    create_key              {"name": $ACTOR, "requestId": "$PROJECT"}
    update_key              {"keyId": $KEY, "role": "worker"}
    rotate_key              {"keyId": $KEY}
    revoke_key              {"keyId": $KEY}
    create_lease_token      {"leaseId": "$LEASE"}
    create_client           {"name": "App", "redirectUris": ["$URL"], "requestId": "$PROJECT"}
    delete_client           {"clientId": $CLIENT}
    update_grant            {"grantId": $GRANT, "role": "worker"}
    revoke_grant            {"grantId": $GRANT}
    create_webhook          {"url": "$URL", "events": ["signed_in"], "requestId": "$PROJECT"}
    update_webhook          {"id": $WEBHOOK, "active": false}
    delete_webhook          {"id": $WEBHOOK}
    resend_delivery         {"id": $DELIVERY}
    get_task                {"taskId": "$PROJECT/1"}
    list_tasks              {"query": "task"}
    list_events             {}
    get_project_stats       {}
    peek_next_task          {}
    whoami                  {}
"#;

/// What some calls need first: its name above, the call that makes it, and where that call's answer has it.
const FIXTURES: &str = r#"
    $WORKFLOW    /workflow         get_workflow    {}
    $COMMENT     /comment/id       add_comment     {"taskId": "$PROJECT/2", "body": "A note"}
    $ATTACHMENT  /attachment/id    add_attachment  {"taskId": "$PROJECT/2", "type": "git_branch", "reference": "main"}
    $IMPORTED    /created          import_tasks    {"projectId": "$PROJECT", "tasks": [{"key": "1", "title": "A"}], "willLink": true}
    $ACTOR       /actor/name       create_actor    {"name": "$PROJECT", "type": "human"}
    $KEY         /keyId            create_actor    {"name": "$PROJECT", "type": "ai_agent"}
    $CLIENT      /client/clientId  create_client   {"name": "App", "redirectUris": ["$URL"]}
    $WEBHOOK     /webhook/id       create_webhook  {"url": "$URL", "events": ["signed_in"]}
"#;

async fn grant(server: &InProcess) -> Value {
    let (_, owner) = actor(server, json!({ "type": "human" })).await;
    App::register(server).await.connect(&Session::with_key(server, &owner.key).await, &[]).await;
    owner.ok("list_grants", json!({})).await["grants"][0]["id"].take()
}

async fn delivery(server: &InProcess, project: &Project) -> Value {
    let wanted = json!({ "url": server.url("/healthz"), "events": ["task_created"] });
    let webhook = project.ok("create_webhook", wanted).await;
    project.ok("create_task", json!({ "title": "News" })).await;
    server.app.deliver_webhooks(1000).await;
    project.ok("list_deliveries", json!({ "id": webhook["webhook"]["id"] })).await["deliveries"][0]["id"]
        .take()
}

fn first_word(line: &str) -> (&str, &str) {
    line.trim().split_once(' ').unwrap()
}

struct Trial<'a> {
    server: &'a InProcess,
    project: Project,
    tool: &'a str,
    arguments: Value,
    last_event: i64,
}

impl<'a> Trial<'a> {
    async fn prepare(server: &'a InProcess, line: &'a str) -> Self {
        let project = server.project().await;
        let task = |number: usize| format!("{}/{number}", project.name);
        project.ok("create_task_type", json!({ "name": "chore" })).await;
        queue_tasks(&project, 6, plain_task).await;
        project.ok("create_task", json!({ "title": "Reviewed", "review": "agent" })).await;
        project.ok("add_dependency", json!({ "taskId": task(3), "dependsOn": task(2) })).await;
        project.ok("delete_task", json!({ "taskId": task(5) })).await;
        let claim = async |number| {
            project.ok("execute_task", json!({ "taskId": task(number) })).await["leaseId"].take()
        };
        project.ok("fail_task", json!({ "leaseId": claim(4).await, "error": "No", "canRetry": false })).await;
        project.ok("ask_question", json!({ "leaseId": claim(6).await, "question": "Which?" })).await;
        project.ok("complete_task", json!({ "leaseId": claim(7).await })).await;

        let lease = claim(1).await;
        let fill = |text: &str| {
            let text = text.replace("$PROJECT", &project.name).replace("$URL", &server.url("/healthz"));
            text.replace("$LEASE", lease.as_str().unwrap())
        };
        let (tool, arguments) = first_word(line);
        let mut arguments = fill(arguments);
        for (name, rest) in FIXTURES.trim().lines().map(first_word).filter(|(name, _)| line.contains(name)) {
            let (place, call) = first_word(rest);
            let (maker, wanted) = first_word(call);
            let made = project.ok(maker, fill(wanted).parse().unwrap()).await;
            arguments = arguments.replace(name, &made.pointer(place).unwrap().to_string());
        }
        if line.contains("$GRANT") {
            arguments = arguments.replace("$GRANT", &grant(server).await.to_string());
        }
        if line.contains("$DELIVERY") {
            arguments = arguments.replace("$DELIVERY", &delivery(server, &project).await.to_string());
        }
        let last_event = server.database.query("SELECT max(id) FROM events").await.scalar().unwrap();
        // The server forgets the key, so that looking it up is among the calls that fail.
        server.advance(Duration::from_secs(10));
        Self { server, project, tool, arguments: arguments.parse().unwrap(), last_event }
    }

    async fn call(&self) -> Result<Value, Value> {
        self.project.call(self.tool, self.arguments.clone()).await
    }

    /// The project's tasks and the new events, without what differs from one project to the next.
    async fn state(&self) -> Vec<String> {
        let project = format!("(SELECT id FROM projects WHERE name = '{}')", self.project.name);
        let state = format!(
            "SELECT json_array(num, status, state, priority, attempts) FROM tasks WHERE project = {project}
             UNION ALL SELECT kind FROM events WHERE id > {} ORDER BY 1",
            self.last_event
        );
        self.server.database.query(&state).await.column().unwrap()
    }
}

async fn assert_all_or_nothing(fault: Fault) {
    let server = InProcess::start(&[("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "true")]).await;
    server.admin().ok("create_project", json!({ "name": "elsewhere" })).await;
    for line in CALLS.trim().lines() {
        let unharmed = Trial::prepare(&server, line).await;
        let before = unharmed.state().await;
        server.database.take_batches();
        unharmed.call().await.unwrap_or_else(|error| panic!("{line}: {error}"));
        let (calls, after) = (server.database.take_batches().len(), unharmed.state().await);

        for failing in 0..calls {
            let trial = Trial::prepare(&server, line).await;
            server.database.fail_after(failing, fault);
            let outcome = trial.call().await;
            server.database.take_batches();
            let (state, context) = (trial.state().await, format!("{line}, call {failing}: {outcome:?}"));
            match &outcome {
                Ok(_) => assert_eq!(state, after, "{context}"),
                Err(error) => assert!(
                    error["code"] == "UNAVAILABLE" && (state == before || state == after),
                    "{context}"
                ),
            }
            if state != after || ["requestId", "agentName", "result"].iter().any(|it| line.contains(it)) {
                trial.call().await.unwrap_or_else(|error| panic!("repeating {context}: {error}"));
                assert_eq!(trial.state().await, after, "repeating {context}");
            }
        }
    }
    server.database.assert_intact().await;
}

#[test]
fn every_operation_that_writes_is_tried() {
    let tried: Vec<_> = CALLS.trim().lines().map(|line| first_word(line).0).collect();
    for entry in catalog::entries().filter(|entry| entry.spec.effect != Effect::Read) {
        assert!(tried.contains(&entry.spec.name), "{}", entry.spec.name);
    }
}

#[tokio::test]
async fn a_call_that_cannot_reach_the_database_can_be_repeated() {
    assert_all_or_nothing(Fault::LostRequest).await;
}

#[tokio::test]
async fn a_call_that_never_hears_back_from_the_database_happens_whole_or_not_at_all() {
    assert_all_or_nothing(Fault::LostReply).await;
}
