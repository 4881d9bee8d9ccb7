use crate::catalog::prelude::*;
use crate::queue::{Ending, LEASE, Report, Reported};
use crate::tasks::{Changes, Task};

/// Ask a person to decide. The task is parked, spending no attempt, and the answer comes in its next brief.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = crate::catalog::schema::common(&["taskId"]))]
pub struct AskQuestion {
    #[serde(flatten)]
    report: Report,
    #[schemars(length(min = 1, max = 8000))]
    question: String,
    #[schemars(length(max = 10), inner(length(min = 1, max = 500)))]
    options: Option<Vec<String>>,
}

const INSERT: &str = "INSERT INTO questions (task, asked_by, agent, asked_at, options, question)";

impl Operation for AskQuestion {
    const SPEC: Spec = Spec::new("ask_question", Effect::Advance, Role::Worker, (Method::POST, "/questions"))
        .listed(&[Main, Worker]);
    type Output = Reported;

    async fn run(&self, call: &Call) -> Result<Reported> {
        let details = |statement: Statement| {
            statement.bind(":note", &self.question).bind_json(":options", &self.options)
        };
        let Report { task_id: Some(key), lease_id: None, agent_name: None, project_id } = &self.report else {
            const SAVE: &str = formatcp!(
                "{INSERT} SELECT task, actor, agent, :now, :options, note FROM leases WHERE changes() AND id = {LEASE}"
            );
            return self.report.end(call, Ending::Asked, details, Some(SAVE)).await;
        };

        let (mut task, project) = Task::load(call, key, project_id.as_deref()).await?;
        if task.kind.has_ended() {
            return Err(Code::InvalidTransition
                .because(format!("{} is {}. Comment on it instead.", task.reference, task.status)));
        }
        task.require_holder(call)?;
        task.put_back(call, "It has a question.");
        task.log(NewEvent::new(EventKind::QuestionAsked).with("note", &self.question));
        let save = [
            formatcp!(
                "{INSERT} SELECT :task, :actor, NULL, :now, :options, :note
                 WHERE NOT EXISTS (SELECT 1 FROM questions WHERE task = :task AND question = :note AND answered_at IS NULL)"
            ),
            "UPDATE tasks SET asking = 1 WHERE id = :task",
        ];
        let mut changes = Changes::in_project(call, &project);
        changes.alongside(save.map(|text| details(call.sql(text)).bind(":task", task.id)));
        Ok(Reported { task: changes.commit_with(call, task).await?.task })
    }
}
