use super::claim::{self, CLAIM_NEXT, Claimed};
use super::idle::IdleReason;
use super::report::Found;
use super::{Brief, Claimant, Ending, LEASE, Report};
use crate::catalog::prelude::*;
use crate::links::NewComment;
use crate::tasks::{Task, TaskKey, TaskView, view_sql};

/// Finish a claimed task. Its result reaches the tasks that depend on it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompleteTask {
    #[serde(flatten)]
    report: Report,
    result: Option<Json>,
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    outputs: Option<Json>,
    /// Also claim your next task
    #[serde(default)]
    next: bool,
    /// Where the workflow offers a choice
    transition: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Completed {
    task: TaskView,
    next: Option<Box<Brief>>,
    /// Why `next` got nothing.
    idle: Option<IdleReason>,
    /// What became of a result that came with a repeat, and differs from the task's.
    note: Option<&'static str>,
}

const EXIT: &str = "
    (SELECT e.target FROM tasks t CROSS JOIN exits e
     WHERE t.id = leases.task AND e.project = leases.project AND e.state = leases.work_state
       AND e.transition = lower(coalesce(:transition, '')) AND e.needs_review = (t.review <> 'none' AND NOT t.approved))";

/// Whether another task holds the locks of `t`, or has held them since its lease began.
const LOCKS_TAKEN: &str = "
    (EXISTS (SELECT 1 FROM lock_conflicts WHERE task = t.id) OR EXISTS (
       SELECT 1 FROM leases later CROSS JOIN tasks o ON o.id = later.task
       CROSS JOIN json_each(o.locks) theirs CROSS JOIN json_each(t.locks) ours
       WHERE later.id > leases.id AND +later.project = t.project AND later.purpose = 'work'
         AND (instr(theirs.value || '/', ours.value || '/') = 1 OR instr(ours.value || '/', theirs.value || '/') = 1)))";

/// A late completion counts if expiry was the last thing to happen to the task, and nobody has taken its locks.
const COMPLETE: &str = formatcp!(
    "UPDATE leases SET outcome = 'completed', ended_at = :now, note = NULL, to_state = {EXIT}
     WHERE id = {LEASE} AND purpose = 'work' AND {EXIT} IS NOT NULL
       AND (outcome IS NULL OR outcome = 'expired' AND EXISTS (
              SELECT 1 FROM tasks t WHERE t.id = leases.task AND t.version = leases.task_version
                AND NOT t.gated AND t.subtasks IS NOT 'open' AND (t.locks IS NULL OR NOT {LOCKS_TAKEN})))"
);

const SAVE_RESULT: &str = formatcp!(
    "INSERT INTO task_outcomes (task, result, outputs) SELECT task, :result, :outputs FROM leases WHERE changes() AND id = {LEASE}
     ON CONFLICT DO UPDATE SET result = coalesce(excluded.result, result), outputs = coalesce(excluded.outputs, outputs),
       error = NULL, checkpoint = NULL"
);

impl Operation for CompleteTask {
    const SPEC: Spec =
        Spec::new("complete_task", Effect::Advance, Role::Worker, (Method::POST, "/completions"))
            .listed(&[Main, Worker, TaskDriver]);
    type Output = Completed;

    async fn run(&self, call: &Call) -> Result<Completed> {
        let params = (view_sql(call, self.report.params(call)?).bind(":transition", &self.transition))
            .bind_json(":result", &self.result)
            .bind_json(":outputs", &self.outputs);
        let mut statements = vec![params.with_sql(COMPLETE), params.with_sql(SAVE_RESULT), params.clone()];
        // A lease's own token reaches no other task.
        if self.next && call.caller.lease.is_none() {
            let params = params.clone().bind(":new_secret", Claimant::agent(&call.app, None).secret);
            statements.extend(CLAIM_NEXT.map(|text| params.with_sql(text)));
        }
        let results = call.commit(statements).await?;

        let (outcome, claim) = (&results[2], &results[3..]);
        let found = self.report.found(call, outcome).await?;
        if found.ending != Some(Ending::Completed) {
            return Err(self.refusal(call, &found).await?);
        }
        let note = if found.wrote { None } else { self.keep_correction(call, &found, &params).await? };
        let (next, idle) = match claim::outcome(call, claim)? {
            Some(Claimed::Task(brief)) => (Some(brief), None),
            Some(Claimed::Nothing(idle)) => (None, Some(idle.reason())),
            None => (None, None),
        };
        Ok(Completed { task: TaskView::one(call, outcome)?, next, idle, note })
    }
}

impl CompleteTask {
    async fn refusal(&self, call: &Call, found: &Found) -> Result<Error> {
        if found.reviewing {
            return Ok(Error::invalid(format!(
                "That lease is for reviewing {}. Give your verdict with verify_task.",
                found.reference
            )));
        }
        if found.ending.is_some() {
            return self.salvage(call, found).await;
        }
        let (task, project) = Task::load(call, &TaskKey(found.reference.clone()), None).await?;
        if !task.approved {
            // It was deleted or had ended when the workflow lost its review column.
            project.require_room_for(task.review)?;
        }
        let cause = match &self.transition {
            Some(_) => format!("That transition does not finish the work in {}.", task.state),
            None => format!("There is no single way onward from {}: give transition.", task.state),
        };
        Ok(project.workflow.refusal(&task.state, cause))
    }

    /// Work that came too late may still be worth having.
    async fn salvage(&self, call: &Call, found: &Found) -> Result<Error> {
        let mut error = found.lost();
        if self.result.is_some() || self.outputs.is_some() {
            self.keep_as_comment(call, found).await?;
            error.message += " Your result is kept as a comment.";
        }
        Ok(error)
    }

    /// Others may have built on the first result already, so a repeat cannot replace it.
    async fn keep_correction(
        &self,
        call: &Call,
        found: &Found,
        params: &Statement,
    ) -> Result<Option<&'static str>> {
        let differs = params.with_sql(
            "SELECT coalesce(:result, result) IS NOT result OR coalesce(:outputs, outputs) IS NOT outputs
             FROM task_outcomes WHERE task = :task",
        );
        let [differs] = call.read([differs.bind(":task", found.row)]).await?;
        if !differs.scalar::<bool>()? {
            return Ok(None);
        }
        self.keep_as_comment(call, found).await?;
        Ok(Some("You had completed it already, so this result is only kept as a comment."))
    }

    async fn keep_as_comment(&self, call: &Call, found: &Found) -> Result<()> {
        let texts: Vec<_> = [&self.result, &self.outputs].into_iter().flatten().map(Json::to_text).collect();
        let body = format!("A result that arrived after its lease had ended:\n\n{}", texts.join("\n\n"));
        NewComment::new(&body).save_once(call, found.row).await
    }
}
