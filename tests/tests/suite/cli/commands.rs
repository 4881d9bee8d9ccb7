//! The everyday commands, `call`, and exit codes.

use taskyard_tests::*;

use super::support::{Shell, agent, run, task};

#[tokio::test]
async fn flags_become_typed_arguments() {
    let project = Project::new().await;
    let shell = Shell::of(&project);
    shell.ok("tasks create First");
    let mut create =
        shell.command("tasks create Second --priority high --tags a,b --tags c --max-retries 7 --hold");
    create.args(["--criteria", "One, whole", "--depends-on", &format!("{}/1", project.name)]);
    assert_eq!(run(&mut create, "").code, 0);

    let made = task(&project, 2).await;
    assert_eq!(
        (&made["priority"], &made["maxRetries"], &made["hold"]),
        (&json!("high"), &json!(7), &json!(true))
    );
    assert_eq!((&made["tags"], &made["criteria"]), (&json!(["a", "b", "c"]), &json!(["One, whole"])));
    assert_eq!(made["dependsOn"], json!([format!("{}/1", project.name)]));

    shell.ok(&format!("tasks update {}/2 --hold=false", project.name));
    assert_eq!(task(&project, 2).await["status"], "blocked");
}

#[tokio::test]
async fn people_get_tables_and_scripts_get_the_tools_answer() {
    let project = Project::new().await;
    queue_tasks(&project, 3, plain_task).await;
    let shell = Shell::of(&project);
    assert_eq!(shell.json("tasks list"), project.ok("list_tasks", json!({})).await);

    let ran = shell.run("tasks list --limit 2");
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!(lines[0].split_whitespace().take(3).collect::<Vec<_>>(), ["REF", "TITLE", "STATUS"]);
    assert_eq!(
        (lines[1].find("Task 0"), lines[2].find("queued")),
        (lines[0].find("TITLE"), lines[0].find("STATUS"))
    );
    let rest = shell.ok(&format!("tasks list --cursor {}", ran.stderr.split_whitespace().last().unwrap()));
    assert!(rest.contains("Task 2") && !rest.contains("Task 1"), "{rest}");
    assert!(shell.ok("tasks list --status failed").starts_with("No tasks."));
}

#[tokio::test]
async fn other_peoples_text_cannot_drive_the_terminal() {
    let project = Project::new().await;
    project.ok("create_task", json!({ "title": "Plain", "instructions": "a\u{1b}[2Jb\u{9b}c\rd" })).await;
    let shell = Shell::of(&project);
    for words in [format!("tasks show {}/1", project.name), "tasks list --fields instructions".into()] {
        assert!(shell.ok(&words).contains("a[2Jbcd"), "{}", shell.ok(&words));
    }
}

#[tokio::test]
async fn keys_and_sign_in_links_are_shown_whole_and_work() {
    let project = Project::new().await;
    let (shell, name) = (Shell::of(&project), format!("{}-ana", project.name));
    let field = |output: String, label: &str| {
        output.lines().find_map(|line| Some(line.strip_prefix(label)?.trim().to_owned())).unwrap()
    };
    shell.ok(&format!("actors create {name} --type human --role member"));
    let made = shell.ok(&format!("keys create {name} --label laptop"));
    let hers = Shell::of(&project.with_key(&field(made.clone(), "api-key")));
    assert_eq!(hers.json("whoami")["name"], name);

    let link = field(shell.ok(&format!("sign-in-link {name}")), "url");
    assert!(http().get(&link).send().await.unwrap().status().is_success(), "{link}");

    shell.ok(&format!("keys revoke {}", field(made, "id")));
    eventually(async || (hers.run("whoami").code == 4).then_some(())).await;
}

#[tokio::test]
async fn call_takes_json_as_an_argument_or_on_standard_input() {
    let project = Project::new().await;
    let shell = Shell::of(&project);
    let made: Value = shell.ok(r#"call create_task {"title":"Argument"}"#).parse().unwrap();
    assert_eq!(made["task"]["title"], "Argument");
    assert_eq!(run(&mut shell.command("call create_task -"), "{\"title\": \"Input\"}\n").code, 0);
    assert_eq!(task(&project, 2).await["title"], "Input");
}

#[tokio::test]
async fn the_exit_code_says_what_went_wrong() {
    let project = Project::new().await;
    let shell = Shell::of(&project);
    let reader = Shell::of(&agent(&project, "read_only").await);
    let stranger = Shell::bare().with("TASKYARD_URL", &project.server.url(""));
    let proxy = Proxy::to(&project.server.url(""));
    proxy.set_link(Link::Cut);
    let cut_off = Shell::of(&project.through(&proxy.endpoint));
    shell.ok("tasks create Held --hold");
    let cases = [
        (&shell, "tasks create X --priority soon".to_owned(), 2, "critical"),
        (&shell, "call create_task {title}".into(), 2, "not JSON"),
        (&shell, "call no_such_tool".into(), 2, "Unknown tool"),
        (&shell, "whoami --url tasks.example.com".into(), 2, "https://"),
        (&shell, format!("tasks show {}/9", project.name), 3, "no task"),
        (&reader, "tasks create X".into(), 4, "member role"),
        (&stranger, "whoami".into(), 4, "TASKYARD_API_KEY"),
        (&shell, format!("tasks move {}/1 approve", project.name), 5, "start"),
        (&shell, "call get_next_task".into(), 6, r#"{"error":{"code":"NO_TASKS_AVAILABLE""#),
        (&cut_off, "whoami".into(), 75, "Cannot reach"),
    ];
    for (shell, words, code, cause) in cases {
        let ran = shell.run(&words);
        assert!(ran.code == code && ran.stdout.is_empty() && ran.stderr.contains(cause), "{words}: {ran:?}");
    }
}

#[tokio::test]
async fn among_several_projects_a_command_asks_for_one_in_its_own_words() {
    let (project, _other) = (Project::new().await, Project::new().await);
    let shell = Shell::of(&project.server.admin());
    for (words, argument) in [
        ("work --drain -- true", "--project"),
        ("tasks create X", "--project"),
        ("projects show", "PROJECT"),
        ("call get_project", "projectId"),
    ] {
        let ran = shell.run(words);
        assert!(
            ran.code == 2 && ran.stderr.contains(&format!("Give {argument} as one of")),
            "{words}: {ran:?}"
        );
    }
}

#[tokio::test]
async fn on_the_servers_machine_nothing_needs_setting_up_and_its_key_goes_nowhere_else() {
    let shell = Shell::bare();
    let mut server = Process::spawn(&mut shell.command("serve --listen 127.0.0.1:0"));
    let address = server.wait_for_line("listening on ").unwrap();
    assert_eq!(shell.json("whoami")["role"], "admin");

    // The proxy leads to the same server, which would take the key if it were sent.
    let elsewhere = Proxy::to(&format!("http://{address}"));
    assert_eq!(shell.run(&format!("whoami --url {}", elsewhere.url())).code, 4);
    assert_eq!(elsewhere.take_requests().len(), 1);
    assert_eq!(
        run(
            shell
                .command("whoami")
                .env("http_proxy", elsewhere.url())
                .env_remove("no_proxy")
                .env_remove("NO_PROXY"),
            ""
        )
        .code,
        0
    );
    assert!(elsewhere.take_requests().is_empty());
    let bridge = shell.run("stdio");
    assert!(bridge.code == 4 && bridge.stderr.contains("not lent the admin key"), "{bridge:?}");
}

#[test]
fn completions_and_the_tool_list_need_no_server() {
    let shell = Shell::bare();
    for name in ["bash", "zsh", "fish"] {
        let script = shell.ok(&format!("completions {name}"));
        assert!(script.contains("drain") && script.contains("depends-on"), "{name}");
    }
    assert_eq!(shell.ok("tools").lines().count(), 1 + taskyard_core::catalog::entries().count());
    let described: Value = shell.ok("tools fail_task").parse().unwrap();
    assert_eq!(described["inputSchema"]["required"], json!(["error"]));
}
