use serde_json::json;

use super::verdict::{Check, Verdict};
use crate::catalog::prelude::*;
use crate::links::NewComment;
use crate::projects::Project;
use crate::queue::Report;
use crate::tasks::{Budget, Changes, Outcome, SUMMARY, Status, TASK, Task, TaskView};
use crate::workflow::Kind;

/// The characters of a result that `nextCall` repeats.
const REPEATED_RESULT: usize = 8000;

/// Give a verdict with evidence for each criterion. Passing completes or approves the task; failing returns it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = crate::catalog::schema::common(&["taskId"]))]
pub struct VerifyTask {
    #[serde(flatten)]
    report: Report,
    #[serde(default)]
    #[schemars(length(max = 200))]
    criteria: Vec<Check>,
    /// What must change; any fails it
    #[serde(default)]
    #[schemars(length(max = 50), inner(length(min = 1, max = 4000)))]
    issues: Vec<String>,
    /// When verifying your own work: its result
    #[schemars(extend("x-rare" = true))]
    result: Option<Json>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    verified: bool,
    issues: Vec<String>,
    task: TaskView,
    /// Evidence is missing, so nothing changed. This is the call to make.
    next_call: Option<Json>,
}

impl Operation for VerifyTask {
    const SPEC: Spec = Spec::new("verify_task", Effect::Advance, Role::Worker, (Method::POST, "/verdicts"))
        .listed(&[Main, Worker, Shrimp]);
    type Output = Verification;

    async fn run(&self, call: &Call) -> Result<Verification> {
        let (key, lease) = self.report.subject(call).await?;
        let queries = [
            formatcp!("SELECT criteria FROM task_texts WHERE task = {TASK}"),
            formatcp!("SELECT {SUMMARY} FROM tasks t WHERE t.id = {TASK}"),
        ];
        let (mut task, project, [criteria, summary]) = Task::load_with(
            call,
            &key,
            self.report.project_id.as_deref(),
            queries.map(|text| call.sql(text)),
        )
        .await?;
        let agent = self.report.acting_agent(call, &task, lease)?;
        if !matches!(task.kind, Kind::Running | Kind::Review) {
            call.caller.require(
                Role::Member,
                &format!("Verifying a task that is {}, without claiming it,", task.status),
            )?;
        }
        let verdict = Verdict::of(
            &criteria.scalar::<Option<Vec<String>>>()?.unwrap_or_default(),
            &self.criteria,
            &self.issues,
        );
        let (passed, mut missing) = (verdict.issues.is_empty(), verdict.missing_evidence());
        // A person at the board answers for their own judgement.
        if passed && !missing.is_empty() && !call.caller.in_person {
            let (mut budget, mut result) = (Budget::new(REPEATED_RESULT), self.result.clone());
            budget.whole(&mut result, REPEATED_RESULT, || {
                "Give result again: nextCall has no room for it".to_owned()
            });
            missing.extend(budget.cuts().into_iter().flatten());
            let next_call = Some(next_call(&task, agent.as_deref(), &verdict, result));
            return Ok(Verification {
                verified: false,
                issues: missing,
                task: TaskView::one(call, &summary)?,
                next_call,
            });
        }

        let mut changes = Changes::in_project(call, &project);
        task.log(
            NewEvent::new(EventKind::TaskVerified)
                .with("passed", passed)
                .with("criteria", &verdict.checks)
                .with("by", &agent),
        );
        if passed {
            if task.kind != Kind::Review && self.result.is_some() {
                changes.alongside([
                    Outcome { result: self.result.clone(), ..Outcome::default() }.save(call, task.id)
                ]);
            }
            task.set_status(call, &project, Status::Completed, agent.as_deref())?;
        } else {
            send_back(call, &project, &mut task, agent.as_deref())?;
            changes.afterwards(NewComment::feedback(&verdict.issues.join("\n")).insert(call, task.id));
        }
        let task = changes.commit_with(call, task).await?.task;
        Ok(Verification { verified: passed, issues: verdict.issues, task, next_call: None })
    }
}

fn next_call(task: &Task, agent: Option<&str>, verdict: &Verdict, result: Option<Json>) -> Json {
    let mut arguments = json!({ "taskId": task.reference, "criteria": verdict.form() });
    if let Some(agent) = agent {
        arguments["agentName"] = agent.into();
    }
    if let Some(Json(result)) = result {
        arguments["result"] = result;
    }
    Json(json!({ "tool": VerifyTask::SPEC.name, "arguments": arguments }))
}

fn send_back(call: &Call, project: &Project, task: &mut Task, agent: Option<&str>) -> Result<()> {
    match task.kind {
        Kind::Queued | Kind::Waiting | Kind::Cancelled => Ok(()),
        Kind::Running => task.require_holder(call).map(|()| task.put_back(call, "It failed verification.")),
        Kind::Review | Kind::Completed => {
            task.require_holder(call)?;
            task.move_to(call, project, project.workflow.rejection(&task.state), agent)
        }
    }
}
