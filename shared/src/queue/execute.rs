use std::time::Duration;

use super::brief_query::{BRIEF, SOURCES};
use super::claim::Want;
use super::get_next::claim_next;
use super::{Brief, Claimant, recover};
use crate::catalog::prelude::*;
use crate::projects::Project;
use crate::tasks::{Changes, Hold, REF, Status, Task, TaskKey, search, view_sql};
use crate::text;
use crate::workflow::Kind;

/// Claim one task by id or title, even a held one, or else the next ready one. Returns its brief.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExecuteTask {
    task_id: Option<TaskKey>,
    /// Its whole title
    #[schemars(length(max = 500))]
    task_name: Option<String>,
    project_id: Option<String>,
    /// Leave out unless reconnecting: the same name resumes its lease
    #[schemars(length(max = 100), extend("x-rare" = true))]
    agent_name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    task_id: String,
    status: Status,
    /// What to do next. The server runs nothing itself.
    result: &'static str,
    #[serde(flatten)]
    brief: Brief,
}

impl Operation for ExecuteTask {
    const SPEC: Spec =
        Spec::new("execute_task", Effect::Advance, Role::Worker, (Method::POST, "/executions"))
            .listed(&[Main, Shrimp]);
    type Output = Execution;

    async fn run(&self, call: &Call) -> Result<Execution> {
        let brief = match (&self.task_id, &self.task_name) {
            (Some(key), _) => self.claim(call, key).await?,
            (None, Some(title)) => self.claim(call, &self.find(call, title).await?).await?,
            (None, None) => match claim_next(
                call,
                &Want::any(self.project_id.clone()),
                self.agent_name.as_deref(),
                Duration::ZERO,
            )
            .await
            {
                Err(idle) if idle.code == Code::NoTasksAvailable => {
                    self.claim(call, &self.first_goal(call).await?.ok_or(idle)?).await?
                }
                claimed => claimed?,
            },
        };
        let result = "It is yours. Do the work, then call complete_task or verify_task.";
        Ok(Execution { task_id: brief.task.id.clone(), status: brief.task.status, result, brief })
    }
}

impl ExecuteTask {
    async fn claim(&self, call: &Call, key: &TaskKey) -> Result<Brief> {
        let (mut task, project) = self.load(call, key).await?;
        let claimant = Claimant::agent(&call.app, self.agent_name.as_deref());
        let brief =
            call.sql(formatcp!("{BRIEF} FROM leases l {SOURCES} WHERE l.task = :task AND l.outcome IS NULL"));
        let mut changes = Changes::in_project(call, &project);
        changes
            .afterwards([view_sql(call, brief).bind(":task", task.id).bind(":new_secret", &claimant.secret)]);
        match &task.holder {
            // Saving the task renews the lease that is being resumed.
            Some(holder) if holder.actor == call.caller.actor && holder.agent == claimant.agent => {}
            Some(holder) => return Err(holder.in_the_way(&task.reference)),
            None => {
                require_claimable(call, &task)?;
                task.start(
                    call,
                    &project,
                    project.workflow.claim_target(project.workflow.state(&task.state)?),
                    claimant,
                )?;
            }
        }
        changes.save(task);
        Brief::of(call, &changes.commit(call).await?.pop().unwrap_or_default())
    }

    async fn load(&self, call: &Call, key: &TaskKey) -> Result<(Task, Project)> {
        let (task, project) = Task::load(call, key, self.project_id.as_deref()).await?;
        if !task.holder.as_ref().is_some_and(|holder| holder.has_lapsed(call.now())) {
            return Ok((task, project));
        }
        call.write([recover::project(call, project.id)]).await?;
        Task::load(call, key, self.project_id.as_deref()).await
    }

    /// Prefers tasks that have not ended, since titles repeat over time.
    async fn find(&self, call: &Call, title: &str) -> Result<TaskKey> {
        let project = call.named_project(self.project_id.as_deref()).await?;
        let find = call.sql(formatcp!(
            "SELECT {REF} AS ref, t.kind IN ('completed', 'cancelled') AS ended FROM task_search(:query) s CROSS JOIN tasks t ON t.id = s.rowid
             WHERE t.title = :title COLLATE NOCASE AND t.deleted_at IS NULL AND +t.project = coalesce(:project, t.project)
               AND (:scope IS NULL OR +t.project IN {SCOPE})
             ORDER BY ended LIMIT 10"
        ));
        let find = find
            .bind(":query", search::all_words(title))
            .bind(":title", title.trim())
            .bind(":project", project.map(|project| project.id));
        #[derive(Deserialize)]
        struct Match {
            r#ref: String,
            ended: bool,
        }
        let mut matches: Vec<Match> = call.read([find]).await?[0].all()?;
        if matches.first().is_some_and(|first| !first.ended) {
            matches.retain(|found| !found.ended);
        }
        match matches.as_slice() {
            [only] => Ok(TaskKey(only.r#ref.clone())),
            [] => Err(Code::TaskNotFound
                .because(format!("No task has the title {title:?}. Search with list_tasks."))),
            several => {
                let refs = text::list(several.iter().map(|found| &found.r#ref));
                Err(Error::invalid(format!("taskName: several tasks have that title: {refs}. Give taskId.")))
            }
        }
    }

    /// With nothing else to do, a goal that was never split is the work.
    async fn first_goal(&self, call: &Call) -> Result<Option<TaskKey>> {
        let project = call.project(self.project_id.as_deref()).await?;
        let find = call.sql(
            "SELECT uuid FROM tasks WHERE project = :project AND status = 'waiting' AND hold = 'unplanned'
               AND NOT (gated OR delayed OR asking) AND coalesce(assignee, :actor) = :actor
             ORDER BY priority DESC, id LIMIT 1",
        );
        call.read([find.bind(":project", project.id)]).await?[0].scalar()
    }
}

fn require_claimable(call: &Call, task: &Task) -> Result<()> {
    let way_out = match (task.kind, task.hold) {
        (Kind::Review, _) => "Give a verdict with verify_task.",
        (Kind::Waiting, _) => "Move it on with transition_task.",
        (Kind::Queued, Some(Hold::Importing)) => "Its import has not finished.",
        (Kind::Queued, None | Some(Hold::Held | Hold::Unplanned)) if !task.failed => return Ok(()),
        _ => "retry_task queues it again.",
    };
    Err(task.for_a_person(
        call,
        Code::InvalidTransition.because(format!("{} is {}. {way_out}", task.reference, task.status)),
    ))
}
