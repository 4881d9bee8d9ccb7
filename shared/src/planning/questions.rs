use crate::catalog::prelude::*;
use crate::tasks::{REF, TASK, TaskKey};

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: i64,
    /// Its task's ref.
    pub task: String,
    pub title: String,
    pub question: String,
    pub options: Option<Vec<String>>,
    pub asked_by: Option<String>,
    pub agent_name: Option<String>,
    pub asked_at: Timestamp,
    pub answer: Option<String>,
    pub answered_by: Option<String>,
    pub answered_at: Option<Timestamp>,
}

/// Selects [`Question`]s from `q`, whose task is `t`.
pub(crate) const SELECT_QUESTIONS: &str = formatcp!(
    "SELECT q.id, {REF} AS task, t.title, q.question, q.options, q.agent AS agentName, q.asked_at AS askedAt, q.answer,
       q.answered_at AS answeredAt, (SELECT name FROM actors WHERE id = q.asked_by) AS askedBy,
       (SELECT name FROM actors WHERE id = q.answered_by) AS answeredBy
     FROM questions q CROSS JOIN tasks t ON t.id = q.task"
);

impl Question {
    /// Whether `q` still needs an answer, and the caller may see it.
    pub(crate) const IS_OPEN: &str = formatcp!(
        "q.answered_at IS NULL AND t.status NOT IN ('completed', 'cancelled', 'deleted') AND (:scope IS NULL OR t.project IN {SCOPE})"
    );
}

/// The questions that wait for an answer, oldest first; or all of one task's.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListQuestions {
    project_id: Option<String>,
    task_id: Option<TaskKey>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuestionList {
    pub questions: Vec<Question>,
    pub next_cursor: Option<String>,
}

impl Operation for ListQuestions {
    const SPEC: Spec = Spec::new("list_questions", Effect::Read, Role::ReadOnly, (Method::GET, "/questions"));
    type Output = QuestionList;

    async fn run(&self, call: &Call) -> Result<QuestionList> {
        const PAGE: &str = "AND +q.id > coalesce(:after, 0) ORDER BY +q.id LIMIT :limit OFFSET :offset";
        let project = self.project_id.as_deref();
        let [rows] = match &self.task_id {
            Some(task) => {
                let list = call.sql(formatcp!("{SELECT_QUESTIONS} WHERE q.task = {TASK} {PAGE}"));
                task.read(call, project, [self.page.bind(list)?]).await?
            }
            None => {
                let project = call.named_project(project).await?.map(|project| project.id);
                let list = formatcp!(
                    "{SELECT_QUESTIONS} WHERE {} AND +t.project = coalesce(:project, t.project) {PAGE}",
                    Question::IS_OPEN
                );
                call.read([self.page.bind(call.sql(list))?.bind(":project", project)]).await?
            }
        };
        let (questions, next_cursor) = self.page.of(&rows)?;
        Ok(QuestionList { questions, next_cursor })
    }
}
