use super::{Creation, KeyedTask, NewTask, REF, Task, TaskView};
use crate::catalog::prelude::*;
use crate::limits;
use crate::projects::ProjectHandle;

/// Create a task. A title, instructions or a typeId with variables is enough.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = crate::catalog::schema::common(&["assignee", "parentId", "dueAt", "notBefore", "hold"]))]
pub struct CreateTask {
    project_id: Option<String>,
    #[serde(flatten)]
    task: NewTask,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedTask {
    pub task: TaskView,
    /// Its type ignores duplicates, and this is the task that was there already.
    pub duplicate: Option<bool>,
}

impl Operation for CreateTask {
    const SPEC: Spec = Spec::new("create_task", Effect::Create, Role::Member, (Method::POST, "/tasks"))
        .listed(&[Main, TaskDriver]);
    type Output = CreatedTask;

    async fn run(&self, call: &Call) -> Result<CreatedTask> {
        let tasks = [KeyedTask { key: None, task: self.task.clone() }];
        let answer = call.sql(formatcp!(
            "SELECT json_patch(json_object('task', json_object('id', t.uuid, 'ref', {REF}, 'title', t.title, 'status', t.status,
                                 'state', t.state, 'priority', json_array('none', 'low', 'medium', 'high', 'critical') ->> t.priority)), iif(asked.value ->> 2, '{{\"duplicate\":true}}', '{{}}'))
             FROM {}",
            Creation::ASKED
        ));
        create(call, self.project_id.as_deref(), &tasks, answer).await
    }
}

/// Create up to 1,000 tasks, all or none. dependsOn takes keys from this call, refs or ids.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateTasks {
    project_id: Option<String>,
    #[schemars(length(min = 1, max = limits::TASKS_PER_CALL))]
    tasks: Vec<KeyedTask>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedTasks {
    pub tasks: Vec<CreatedRef>,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CreatedRef {
    #[serde(rename = "ref")]
    pub reference: String,
    pub key: Option<String>,
    pub duplicate: Option<bool>,
}

impl Operation for CreateTasks {
    const SPEC: Spec =
        Spec::new("create_tasks", Effect::Create, Role::Member, (Method::POST, "/task-batches"))
            .listed(&[Main]);
    type Output = CreatedTasks;

    async fn run(&self, call: &Call) -> Result<CreatedTasks> {
        let answer = call.sql(formatcp!(
            "SELECT json_object('tasks', json_group_array(json_patch(json_object('ref', {REF}),
               json_object('key', asked.value ->> 0, 'duplicate', json(iif(asked.value ->> 2, 'true', NULL))))))
             FROM {}",
            Creation::ASKED
        ));
        create(call, self.project_id.as_deref(), &self.tasks, answer).await
    }
}

async fn create<T: serde::de::DeserializeOwned>(
    call: &Call,
    project: Option<&str>,
    tasks: &[KeyedTask],
    answer: Statement,
) -> Result<T> {
    let project = match tasks.first().and_then(|first| first.task.parent_id.as_ref()) {
        Some(parent) if project.is_none() => ProjectHandle::from(&Task::load(call, parent, None).await?.1),
        _ => call.project_to_write(project).await?,
    };
    Creation::plan(call, &project, tasks).await?.commit(call, Vec::new(), answer).await
}
