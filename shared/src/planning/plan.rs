use super::outline;
use super::split::{SUBTASKS, Subtask};
use crate::catalog::prelude::*;
use crate::catalog::schema;
use crate::limits;
use crate::projects::ProjectId;
use crate::tasks::{Creation, KeyedTask, NewTask, Priority, REF, Review, Status, TaskKey, search, view_sql};

/// The key by which the subtasks name their goal.
const GOAL: &str = "(the goal)";

/// Record a goal, with subtasks if given or if content has a Markdown list. Returns the rules and similar past work.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::opaque("subtasks"))]
pub struct PlanTask {
    #[schemars(length(min = 1))]
    content: String,
    project_id: Option<String>,
    #[schemars(length(max = 500), extend("x-rare" = true))]
    title: Option<String>,
    /// As in create_tasks
    #[schemars(length(max = limits::TASKS_PER_CALL))]
    subtasks: Option<Vec<KeyedTask>>,
    #[schemars(length(max = 100), inner(length(min = 1, max = 2000)))]
    criteria: Option<Vec<String>>,
    #[schemars(extend("x-rare" = true))]
    priority: Option<Priority>,
    #[schemars(extend("x-rare" = true))]
    review: Option<Review>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    task_id: String,
    r#ref: String,
    title: String,
    status: Status,
    subtasks: Vec<Subtask>,
    rules: Option<Json>,
    /// Earlier tasks with words in common, and what came of them. Others wrote these.
    similar: Option<Vec<Similar>>,
    guidance: String,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
struct Similar {
    r#ref: String,
    title: String,
    status: Status,
    result: Option<String>,
    error: Option<String>,
}

/// Ranks only the newest matches, so that common words cost the same in a project of any size.
const SIMILAR: &str = formatcp!(
    "SELECT {REF} AS ref, t.title, t.status, substr(x.result ->> '$', 1, 500) AS result, substr(x.error, 1, 500) AS error
     FROM (SELECT s.rowid AS id, s.rank FROM task_search(:words) s CROSS JOIN tasks t ON t.id = s.rowid
           WHERE +t.project = :project AND t.deleted_at IS NULL ORDER BY s.rowid DESC LIMIT 500) found
     CROSS JOIN tasks t ON t.id = found.id LEFT JOIN task_outcomes x ON x.task = t.id
     ORDER BY t.status IN ('completed', 'failed') DESC, found.rank LIMIT 5"
);

impl Operation for PlanTask {
    const SPEC: Spec = Spec::new("plan_task", Effect::Create, Role::Member, (Method::POST, "/plans"))
        .listed(&[Main, Shrimp]);
    type Output = Plan;

    async fn run(&self, call: &Call) -> Result<Plan> {
        let tasks = self.tasks()?;
        let project = call.project_to_write(self.project_id.as_deref()).await?;
        let (creation, similar) =
            futures::join!(Creation::plan(call, &project, &tasks), self.similar(call, project.id));
        let mut creation = creation?;
        creation.await_planning();
        let guidance = match tasks.len() {
            1 => {
                "The goal has no subtasks, so the queue passes it over. Add them with split_tasks, or take it whole with execute_task."
            }
            _ => "The subtasks are queued. Work on them with get_next_task; the goal follows them.",
        };
        let answer = call.sql(formatcp!(
            "SELECT json_object('taskId', t.uuid, 'ref', {REF}, 'title', t.title, 'status', t.status, 'guidance', :guidance,
               'subtasks', ({SUBTASKS} FROM {asked} WHERE asked.key > 0), 'similar', json(:similar),
               'rules', (SELECT json(rules) FROM projects WHERE id = t.project))
             FROM {asked} WHERE asked.key = 0",
            asked = Creation::ASKED
        ));
        let answer = view_sql(call, answer).bind(":guidance", guidance).bind_json(":similar", &similar?);
        creation.commit(call, Vec::new(), answer).await
    }
}

impl PlanTask {
    fn tasks(&self) -> Result<Vec<KeyedTask>> {
        let subtasks = self.subtasks.clone().unwrap_or_else(|| outline::subtasks(&self.content));
        if subtasks.len() > limits::TASKS_PER_CALL {
            return Err(Code::TooLarge
                .because(format!("content: its list has more than {} items.", limits::TASKS_PER_CALL)));
        }
        let goal = NewTask {
            title: self.title.clone(),
            instructions: Some(self.content.clone()),
            criteria: self.criteria.clone(),
            priority: self.priority,
            review: self.review,
            ..NewTask::default()
        };
        let goal = KeyedTask { key: Some(GOAL.to_owned()), task: goal };
        Ok([goal]
            .into_iter()
            .chain(subtasks.into_iter().map(|subtask| subtask.under(&TaskKey(GOAL.to_owned()))))
            .collect())
    }

    async fn similar(&self, call: &Call, project: ProjectId) -> Result<Option<Vec<Similar>>> {
        let words = search::any_word(self.title.as_ref().unwrap_or(&self.content));
        let [found] = call.read([call.sql(SIMILAR).bind(":words", words).bind(":project", project)]).await?;
        Ok(Some(found.all()?).filter(|similar: &Vec<_>| !similar.is_empty()))
    }
}
