use crate::catalog::prelude::*;
use crate::tasks::{Changes, REF, TASK, Task, TaskKey, TaskReply};
use crate::text;

/// Answer a task's open question, which puts the task back in the queue.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnswerQuestion {
    task_id: Option<TaskKey>,
    /// Where a task has several
    question_id: Option<i64>,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    #[schemars(length(min = 1, max = 8000))]
    answer: String,
}

impl Operation for AnswerQuestion {
    const SPEC: Spec =
        Spec::new("answer_question", Effect::Advance, Role::Member, (Method::POST, "/answers"))
            .listed(&[Main]);
    type Output = TaskReply;

    async fn run(&self, call: &Call) -> Result<TaskReply> {
        let open = call.sql(formatcp!("SELECT id FROM questions WHERE task = {TASK} AND answered_at IS NULL AND id = coalesce(:question, id)"));
        let open = open.bind(":question", self.question_id);
        let (mut task, project, [open]) =
            Task::load_with(call, &self.task(call).await?, self.project_id.as_deref(), [open]).await?;
        let question = match open.column::<i64>()?[..] {
            [only] => only,
            [] => {
                return Err(Code::Conflict.because(format!(
                    "{} has no such open question: it may be answered already.",
                    task.reference
                )));
            }
            ref several => {
                return Err(Error::invalid(format!(
                    "{} has several open questions. Give questionId: {}.",
                    task.reference,
                    text::list(several)
                )));
            }
        };

        task.log(
            NewEvent::new(EventKind::QuestionAnswered)
                .with("questionId", question)
                .with("answer", &self.answer),
        );
        let save = [
            "UPDATE questions SET answer = :answer, answered_by = :actor, answered_at = :now WHERE id = :question",
            "UPDATE tasks SET asking = EXISTS (SELECT 1 FROM questions WHERE task = :task AND answered_at IS NULL) WHERE id = :task",
        ];
        let mut changes = Changes::in_project(call, &project);
        changes.alongside(save.map(|text| {
            call.sql(text).bind(":task", task.id).bind(":question", question).bind(":answer", &self.answer)
        }));
        changes.commit_with(call, task).await
    }
}

impl AnswerQuestion {
    async fn task(&self, call: &Call) -> Result<TaskKey> {
        if let Some(key) = &self.task_id {
            return Ok(key.clone());
        }
        let question = self.question_id.ok_or_else(|| Error::invalid("Give taskId or questionId."))?;
        let find = call.sql(formatcp!(
            "SELECT {REF} FROM questions q CROSS JOIN tasks t ON t.id = q.task WHERE q.id = :question AND (:scope IS NULL OR t.project IN {SCOPE})"
        ));
        let found: Option<TaskKey> = call.read([find.bind(":question", question)]).await?[0].scalar()?;
        found.ok_or_else(|| {
            Code::NotFound
                .because(format!("There is no question {question}. See get_task with include: questions."))
        })
    }
}
