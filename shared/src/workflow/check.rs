use std::collections::BTreeMap;

use super::{Kind, Workflow};
use crate::catalog::prelude::*;
use crate::projects::Project;

/// Check a project's workflow, or one that could replace it, for orphaned tasks and dead ends.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckWorkflow {
    project_id: Option<String>,
    workflow: Option<Workflow>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    healthy: bool,
    /// Tasks in each state that the workflow lacks.
    orphans: BTreeMap<String, u64>,
    /// States from which no terminal state can be reached.
    dead_ends: Vec<String>,
    /// States that no path from the initial state leads to.
    unreachable: Vec<String>,
    /// States whose names suggest another kind than they have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<String>,
}

impl Operation for CheckWorkflow {
    const SPEC: Spec = Spec::new(
        "check_workflow",
        Effect::Read,
        Role::ReadOnly,
        (Method::POST, "/projects/{projectId}/workflow/checks"),
    );
    type Output = Health;

    async fn run(&self, call: &Call) -> Result<Health> {
        let (project, mut orphans) = occupancy(call, self.project_id.as_deref()).await?;
        let workflow = self.workflow.as_ref().map_or(Ok(project.workflow), Workflow::validated)?;
        orphans.retain(|state, _| workflow.state(state).is_err());
        let (dead_ends, unreachable) = (workflow.dead_ends(), workflow.unreachable());
        Ok(Health {
            healthy: orphans.is_empty() && dead_ends.is_empty() && unreachable.is_empty(),
            orphans,
            dead_ends,
            unreachable,
            doubts: workflow.doubts(),
        })
    }
}

/// A project, and how many tasks are in each state that has any.
pub(super) async fn occupancy(
    call: &Call,
    project: Option<&str>,
) -> Result<(Project, BTreeMap<String, u64>)> {
    let id = call.project(project).await?.id;
    let counts = call.sql(
        "SELECT json_group_object(state, n) FROM (
           SELECT state, sum(n) AS n FROM task_counts WHERE project = :project AND status <> 'deleted' AND n > 0 GROUP BY state)",
    );
    let [project, counts] = call.read([Project::select(call, id), counts.bind(":project", id)]).await?;
    Ok((project.one()?, counts.scalar()?))
}

impl Workflow {
    pub(super) fn dead_ends(&self) -> Vec<String> {
        let can_end =
            |state: &str| self.reachable(state).into_iter().map(|to| self.kind(to)).any(Kind::has_ended);
        self.states.iter().filter(|state| !can_end(state)).cloned().collect()
    }

    pub(super) fn doubts(&self) -> Vec<String> {
        let doubt = |(state, kind): (&String, &Kind)| {
            let meant = Kind::suggested_by(state).filter(|meant| meant != kind)?;
            Some(format!(
                "{state} is of the kind {kind}. If {meant} was meant, say so in kinds, and check the states before it: \
                 agents claim from queued ones, into the running one that follows."
            ))
        };
        self.kinds.iter().filter_map(doubt).collect()
    }

    fn unreachable(&self) -> Vec<String> {
        let reachable = self.reachable(&self.initial_state);
        self.states.iter().filter(|state| !reachable.contains(&state.as_str())).cloned().collect()
    }
}
