use std::collections::BTreeMap;

use super::check::occupancy;
use super::{Kind, Workflow};
use crate::catalog::expect_version;
use crate::catalog::prelude::*;
use crate::projects::Project;
use crate::tasks::{Changes, REF, Review, SELECT_TASKS, Task};
use crate::{limits, text};

/// Replace a project's workflow. If tasks are in states that it lacks, give a mapping; nothing is stranded.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetWorkflow {
    project_id: Option<String>,
    workflow: Workflow,
    /// Old state to new state
    #[serde(default)]
    mapping: BTreeMap<String, String>,
    expected_version: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowSet {
    workflow: Workflow,
    /// States from which no terminal state can be reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dead_ends: Vec<String>,
    /// States whose names suggest another kind than they have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<String>,
}

/// The tasks in `:unsettled` states, whose new column is of another kind or does not exist.
const UNSETTLED: &str = ":unsettled <> '[]' AND project = :project AND status <> 'deleted' AND state IN (SELECT value FROM json_each(:unsettled))";

const AWAITING_REVIEW: &str = formatcp!(
    "SELECT {REF} FROM tasks t WHERE NOT :has_review AND t.project = :project AND t.review <> 'none'
       AND t.status IN ('queued', 'blocked', 'running', 'waiting', 'review', 'failed') LIMIT 1"
);

const RENAME: [&str; 2] = [
    "UPDATE tasks SET state = renamed.value, version = version + 1, updated_at = :now FROM json_each(:renames) renamed
     WHERE :renames <> '{}' AND tasks.project = :project AND tasks.state = renamed.key
       AND tasks.id NOT IN (SELECT value FROM json_each(:moved))",
    "UPDATE leases SET work_state = (SELECT state FROM tasks WHERE id = task),
       from_state = coalesce((SELECT value FROM json_each(:origins) WHERE key = from_state), :home)
     WHERE project = :project AND outcome IS NULL",
];

impl Operation for SetWorkflow {
    const SPEC: Spec = Spec::new(
        "set_workflow",
        Effect::Destroy,
        Role::Member,
        (Method::PUT, "/projects/{projectId}/workflow"),
    );
    type Output = WorkflowSet;

    async fn run(&self, call: &Call) -> Result<WorkflowSet> {
        let (old, occupied) = occupancy(call, self.project_id.as_deref()).await?;
        expect_version(self.expected_version, old.version)?;
        let new = Project { workflow: self.workflow.validated()?, ..old.clone() };
        new.require_room_for(new.review())?;
        let targets = self.targets(&old.workflow, &new.workflow)?;
        refuse_orphans(&occupied, &targets)?;

        let keeps_kind = |state: &str| {
            targets.get(state).is_some_and(|target| new.workflow.kind(target) == old.workflow.kind(state))
        };
        let unsettled: Vec<_> = old.workflow.states.iter().filter(|state| !keeps_kind(state)).collect();
        let params = (call.sql(AWAITING_REVIEW).bind(":project", old.id).bind_json(":unsettled", &unsettled))
            .bind(":has_review", new.require_room_for(Review::Human).is_ok());
        let load = params.with_sql(formatcp!(
            "{SELECT_TASKS} FROM tasks t WHERE {UNSETTLED} LIMIT {} + 1",
            limits::BULK_TASKS
        ));
        let [awaiting_review, tasks] = call.read([params.clone(), load]).await?;
        if let Some(task) = awaiting_review.scalar::<Option<String>>()? {
            return Err(Error::invalid(format!(
                "workflow: {task} needs a review, so there must be a state of the kind review."
            )));
        }

        let tasks: Vec<Task> = tasks.all()?;
        let moved: Vec<_> = tasks.iter().map(|task| task.id).collect();
        let mut changes = move_all(call, &new, tasks, &targets)?;
        changes.guard(params.with_sql(formatcp!("INSERT INTO stale {AWAITING_REVIEW}")));
        let all_loaded = formatcp!(
            "INSERT INTO stale SELECT 1 WHERE (SELECT total(n) FROM task_counts WHERE {UNSETTLED}) <> :loaded"
        );
        changes.guard(params.with_sql(all_loaded).bind(":loaded", moved.len()));
        let [unchanged, save] = new.save(call);
        changes.guard(unchanged);

        let only = |wanted: &dyn Fn(&str, &str) -> bool| {
            targets.iter().filter(|(from, to)| wanted(from, to)).collect::<BTreeMap<_, _>>()
        };
        let params = (params.bind_json(":moved", &moved).bind(":home", new.workflow.home()))
            .bind_json(":renames", &only(&|from, to| from != to && keeps_kind(from)))
            .bind_json(":origins", &only(&|_, to| new.workflow.kind(to) == Kind::Queued));
        let event = NewEvent::new(EventKind::WorkflowSet)
            .changes(&old.workflow, &new.workflow)
            .with("mapping", &self.mapping);
        changes.alongside([save, event.log(call, Some(new.id))]);
        changes.alongside(new.workflow.compile(&new.uuid));
        changes.alongside(RENAME.map(|text| params.with_sql(text)));
        changes.commit(call).await?;
        Ok(WorkflowSet {
            dead_ends: new.workflow.dead_ends(),
            doubts: new.workflow.doubts(),
            workflow: new.workflow,
        })
    }
}

impl SetWorkflow {
    /// Where each old state's tasks go, for those that have somewhere to go.
    fn targets<'a>(&self, old: &'a Workflow, new: &'a Workflow) -> Result<BTreeMap<&'a str, &'a str>> {
        let mut targets: BTreeMap<_, _> =
            old.states.iter().filter_map(|state| Some((state.as_str(), new.state(state).ok()?))).collect();
        for (from, to) in &self.mapping {
            let (from, to) = (old.state(from), new.state(to));
            targets.insert(
                from.map_err(|error| error.within("mapping"))?,
                to.map_err(|error| error.within("mapping"))?,
            );
        }
        Ok(targets)
    }
}

fn refuse_orphans(occupied: &BTreeMap<String, u64>, targets: &BTreeMap<&str, &str>) -> Result<()> {
    let orphans: BTreeMap<_, _> =
        occupied.iter().filter(|(state, _)| !targets.contains_key(state.as_str())).collect();
    if orphans.is_empty() {
        return Ok(());
    }
    let listed = text::list(orphans.iter().map(|(state, count)| format!("{count} in {state}")));
    let message =
        format!("That would orphan tasks: {listed}. Give a mapping from each of those states to a new one.");
    Err(Code::Conflict.because(message).with("orphans", orphans))
}

/// A change of kind is a move like any other, so it cannot complete a blocked task or skip a review.
fn move_all(
    call: &Call,
    project: &Project,
    tasks: Vec<Task>,
    targets: &BTreeMap<&str, &str>,
) -> Result<Changes> {
    if tasks.len() > limits::BULK_TASKS {
        let limit = limits::BULK_TASKS;
        return Err(Code::TooLarge.because(format!(
            "More than {limit} tasks would change kind. Map their states to ones of the same kind."
        )));
    }
    let mut changes = Changes::default();
    for mut task in tasks {
        let target = targets.get(task.state.as_str()).copied().unwrap_or(project.workflow.home());
        if project.workflow.kind(target) == Kind::Running && task.kind != Kind::Running {
            let message = format!(
                "mapping: {} is {}, and only a claim can put it in the running state {target}.",
                task.reference, task.status
            );
            return Err(Error::invalid(message));
        }
        task.move_to(call, project, target, None)?;
        changes.save(task);
    }
    Ok(changes)
}
