//! Asking a person, and getting one's context back.

use crate::queue::steps::*;

#[tokio::test]
async fn a_question_parks_the_task_spends_no_attempt_and_its_answer_is_in_the_next_brief() {
    let project = Project::with(json!({ "config": { "defaultMaxRetries": 0 } })).await;
    let (task, agent) = (project.add("Choose").await, project.agent("worker").await);
    let question = json!({
        "leaseId": agent.claim().await["leaseId"],
        "question": "Red or blue?",
        "options": ["red", "blue"],
    });
    let url = project.server.url(&format!("/tasks/{task}"));
    assert_has(&agent.ok("ask_question", question).await["task"], json!({ "status": "waiting", "url": url }));
    assert_eq!(agent.idle().await["waiting"], 1);
    assert_says(&agent.err("execute_task", json!({ "taskId": task })).await, "answer");
    assert_has(
        &project.ok("list_questions", json!({})).await["questions"],
        json!([{ "task": task, "options": ["red", "blue"] }]),
    );

    let answer = json!({ "taskId": task, "answer": "Blue" });
    agent.refused("answer_question", answer.clone(), "PERMISSION_DENIED").await;
    project.ok("answer_question", answer.clone()).await;
    project.refused("answer_question", answer, "CONFLICT").await;
    assert_has(
        &agent.claim().await["fromOthers"]["answers"],
        json!([{ "question": "Red or blue?", "answer": "Blue" }]),
    );
    assert_eq!(project.task(&task).await["attempts"], 1);
}

#[tokio::test]
async fn whoami_restores_an_agent_that_lost_its_context() {
    let project = Project::new().await;
    let (tasks, agent) = (queue_tasks(&project, 3, plain_task).await, project.agent("worker").await);
    agent
        .ok("ask_question", json!({ "leaseId": agent.claim().await["leaseId"], "question": "Which?" }))
        .await;
    agent.claim().await;
    project.claim().await;

    let me = agent.at("/mcp/worker").ok("whoami", json!({})).await;
    assert_has(
        &me,
        json!({ "leases": [{ "ref": tasks[1] }], "questions": [{ "task": tasks[0], "question": "Which?" }] }),
    );
    agent.ok("complete_task", json!({ "leaseId": me["leases"][0]["leaseId"] })).await;
    project.ok("answer_question", json!({ "questionId": me["questions"][0]["id"], "answer": "That" })).await;
    assert_has(&agent.ok("whoami", json!({})).await, json!({ "leases": null, "questions": null }));
}
