//! What a command is given, and what its ending means.

use taskyard_tests::*;

use super::super::support::{Shell, agent, task};
use super::{count, drain};

async fn with_task(task: Value) -> (Project, Shell) {
    let project = Project::new().await;
    project.ok("create_task", task).await;
    let shell = Shell::of(&agent(&project, "worker").await);
    (project, shell)
}

#[tokio::test]
async fn the_whole_brief_arrives_on_standard_input_and_never_meets_a_shell() {
    let instructions = format!("$(touch run) `touch run`; ' \" {}", "long ".repeat(40_000));
    let (project, shell) = with_task(json!({ "title": "$(touch run)", "instructions": instructions })).await;
    drain(&shell, "", r#"cat > brief; echo "$TASKYARD_TASK_REF $TASKYARD_TASK_ID $TASKYARD_ATTEMPT""#, 0);

    let (brief, done): (Value, _) = (shell.read("brief").parse().unwrap(), task(&project, 1).await);
    assert!(
        brief["task"]["instructions"] == done["instructions"]
            && done["instructions"].as_str().unwrap().len() > 200_000
    );
    assert_eq!(done["result"], format!("{}/1 {} 1", project.name, done["id"].as_str().unwrap()));
    assert!(!shell.path("run").exists());
}

#[tokio::test]
async fn the_command_gets_a_token_for_its_lease_and_not_the_runners_key() {
    let project = Project::new().await;
    queue_tasks(&project, 1, plain_task).await;
    let shell = Shell::of(&project).with("TASKYARD_ADMIN_KEY", ADMIN_KEY);
    let script = r#"env > env; "$TASKYARD" tasks comment "$TASKYARD_TASK_REF" Hi > /dev/null
                    "$TASKYARD" tasks create More; echo $?"#;
    drain(&shell, "", script, 0);

    assert_eq!(
        (task(&project, 1).await["result"].as_str(), count(&project, "comment_added").await),
        (Some("4"), 1)
    );
    let environment = shell.read("env");
    assert!(!environment.contains(ADMIN_KEY));
    let token = environment.lines().find_map(|line| line.strip_prefix("TASKYARD_API_KEY=")).unwrap();
    let later = Shell::of(&project.with_key(token));
    eventually(async || (later.run("whoami").code == 4).then_some(())).await;
}

#[tokio::test]
async fn a_json_object_becomes_outputs() {
    let (project, shell) = with_task(plain_task(1)).await;
    drain(&shell, "", r#"echo noise >&2; echo '{"files": ["a.rs"], "n": 2}'"#, 0);
    assert_eq!(task(&project, 1).await["outputs"], json!({ "files": ["a.rs"], "n": 2 }));
}

#[tokio::test]
async fn long_or_binary_output_keeps_its_end_and_is_flagged() {
    let (project, shell) = with_task(plain_task(1)).await;
    drain(&shell, "", r"head -c 3000000 /dev/zero; printf '\377end'", 0);
    let done = task(&project, 1).await;
    let result = done["result"].as_str().unwrap();
    assert!(result.starts_with("[truncated") && result.ends_with("\u{fffd}end"));
    assert_eq!(done["outputs"], json!({ "truncated": true, "outputBytes": 3_000_004 }));
}

#[tokio::test]
async fn any_other_exit_spends_an_attempt_and_keeps_the_end_of_standard_error() {
    let (project, shell) = with_task(json!({ "title": "Doomed", "maxRetries": 1 })).await;
    let log = drain(&shell, "", r#"seq 9999 >&2; echo "broke on $TASKYARD_ATTEMPT" >&2; exit 3"#, 1);
    let failed = task(&project, 1).await;
    let error = failed["error"].as_str().unwrap();
    assert_eq!((&failed["status"], &failed["attempts"]), (&json!("failed"), &json!(2)));
    assert!(
        error.contains("exit status: 3") && error.ends_with("9999\nbroke on 2") && error.len() < 4000,
        "{error}"
    );
    assert!(log.contains("1 failed, 1 retried"), "{log}");
}

#[tokio::test]
async fn exit_75_defers_without_spending_an_attempt() {
    let (project, shell) = with_task(json!({ "title": "Later", "maxRetries": 0 })).await;
    drain(&shell, "--defer 1s", "[ -e tried ] || { touch tried; exit 75; }; echo $TASKYARD_ATTEMPT", 0);
    assert_eq!(
        (task(&project, 1).await["result"].as_str(), count(&project, "task_released").await),
        (Some("1"), 1)
    );
}

#[tokio::test]
async fn a_report_that_the_command_made_itself_stands() {
    let project = Project::new().await;
    queue_tasks(&project, 3, plain_task).await;
    let script = r#"case $TASKYARD_TASK_REF in
        */1) "$TASKYARD" call complete_task '{"result": "its own"}'; exit 1;;
        */2) "$TASKYARD" call fail_task '{"error": "its own", "canRetry": false}';;
        */3) "$TASKYARD" call ask_question '{"question": "Which?"}';;
    esac"#;
    let log = drain(&Shell::of(&project), "", script, 1);

    assert_eq!(task(&project, 1).await["result"], "its own");
    assert_eq!(task(&project, 2).await["error"], "its own");
    assert_eq!(task(&project, 3).await["status"], "waiting");
    assert_eq!(count(&project, "comment_added").await, 0);
    assert!(log.contains("1 completed, 1 failed, 1 asked"), "{log}");
}

#[tokio::test]
async fn a_result_that_the_server_refuses_fails_the_attempt() {
    let (project, shell) = with_task(json!({ "title": "Stuck", "maxRetries": 0 })).await;
    drain(&shell, "--transition nowhere", "true", 1);
    assert!(task(&project, 1).await["error"].as_str().unwrap().contains("transition"));
}

#[tokio::test]
async fn a_reviewer_approves_only_by_printing_a_verdict() {
    let (project, shell) =
        with_task(json!({ "title": "Checked", "review": "agent", "criteria": ["It works"] })).await;
    drain(&shell, "", "echo did it", 0);
    assert_eq!(task(&project, 1).await["status"], "review");

    let script = r#"[ -e tried ] || { touch tried; echo "Looks wrong"; exit; }
                    echo '{"criteria": [{"passed": true, "evidence": "Ran it"}]}'"#;
    let log = drain(&shell, "--state review", script, 0);
    assert_eq!(
        (&task(&project, 1).await["status"], count(&project, "review_claimed").await),
        (&json!("completed"), 2)
    );
    assert!(log.contains("A review must print"), "{log}");
}

#[tokio::test]
async fn a_reviewer_that_never_gives_a_verdict_does_not_run_for_ever() {
    let (project, shell) = with_task(json!({ "title": "Checked", "review": "agent" })).await;
    drain(&shell, "", "echo did it", 0);
    let log = drain(&shell, "--state review", "echo LGTM", 0);
    assert_eq!(count(&project, "review_claimed").await, 10);
    assert!(log.contains("1 waiting for a person"), "{log}");
}
