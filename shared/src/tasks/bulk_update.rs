use super::assignee::Assignee;
use super::edit::{Clearable, Edit};
use super::filter::Filter;
use super::selection::{Selection, Total};
use super::sorting::Sort;
use super::{Changes, SELECT_TASKS, Status, Task, TaskId};
use crate::catalog::Order;
use crate::catalog::prelude::*;
use crate::macros::word_enum;
use crate::projects::{Project, ProjectHandle};

const CHUNK: usize = 2000;
/// Each round is two round trips, which keeps a call within a free Worker's 50.
const ROUNDS: usize = 20;
const EXAMPLES: usize = 10;

word_enum! {
    enum Action { Retry = "retry", Cancel = "cancel", Delete = "delete", Edit = "edit" }
}

/// Retry, cancel, delete or edit all tasks that match list_tasks' filters. Try dryRun first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkUpdate {
    action: Action,
    #[serde(flatten)]
    filter: Filter,
    /// For edit
    set: Option<Edit>,
    #[serde(default)]
    dry_run: bool,
    /// The nextCursor of a call that could not reach all the matches
    #[schemars(extend("x-rare" = true))]
    cursor: Option<String>,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkOutcome {
    pub matched: usize,
    /// In a dry run: how many would be.
    pub changed: usize,
    /// Matches to which the action does not apply. `reasons` explains the first few.
    pub skipped: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// The first few that changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    pub dry_run: Option<bool>,
    /// More tasks may match: call again with this as `cursor`.
    pub next_cursor: Option<String>,
}

impl Operation for BulkUpdate {
    const SPEC: Spec =
        Spec::new("bulk_update", Effect::Destroy, Role::Member, (Method::POST, "/bulk-updates"))
            .listed(&[Main]);
    type Output = BulkOutcome;

    /// Works in atomic chunks from the newest task down, which is away from where agents are claiming.
    async fn run(&self, call: &Call) -> Result<BulkOutcome> {
        let project = call.project(self.filter.project_id.as_deref()).await?;
        let selection = Selection::new(call, &self.filter, Some(&project));
        self.check(&selection)?;
        let mut after = self
            .cursor
            .as_deref()
            .map(|cursor| cursor.parse().map(TaskId).map_err(|_| Page::bad_cursor()))
            .transpose()?;
        let mut outcome = BulkOutcome { dry_run: self.dry_run.then_some(true), ..BulkOutcome::default() };
        let (mut size, now) = (CHUNK, call.now());
        for _ in 0..ROUNDS {
            match self.chunk(call, &project, &selection, (after, size), now).await {
                Ok((done, last)) => {
                    outcome.add(done);
                    after = last;
                    size = CHUNK.min(size * 2);
                    if last.is_none() {
                        return Ok(outcome);
                    }
                }
                Err(error) if error.is_stale() => size = size.div_ceil(4),
                Err(error) => return Err(error.with("changed", outcome.changed)),
            }
        }
        Ok(BulkOutcome { next_cursor: Some(after.map_or(i64::MAX, |id| id.0).to_string()), ..outcome })
    }
}

impl BulkUpdate {
    fn check(&self, selection: &Selection) -> Result<()> {
        if !selection.is_narrowed(&self.filter) {
            return Err(Error::invalid(r#"Give a filter. To change a whole project, say status: "all"."#));
        }
        if self.set.is_some() != (self.action == Action::Edit) {
            return Err(Error::invalid("The action edit needs set, and the other actions take none."));
        }
        let one_at_a_time = [Clearable::Instructions, Clearable::Criteria, Clearable::DependsOn];
        match one_at_a_time
            .into_iter()
            .find(|field| self.set.as_ref().is_some_and(|edit| edit.clears(*field)))
        {
            Some(field) => Err(Error::invalid(format!("clear: only update_task empties {field}."))),
            None => Ok(()),
        }
    }

    /// Returns where the next chunk starts, if there may be one.
    async fn chunk(
        &self,
        call: &Call,
        project: &ProjectHandle,
        selection: &Selection,
        (after, size): (Option<TaskId>, usize),
        now: Timestamp,
    ) -> Result<(BulkOutcome, Option<TaskId>)> {
        let ids = format!("SELECT id FROM ({})", selection.ids(Sort::Created, Order::Desc));
        let matches = format!("{SELECT_TASKS} FROM tasks t WHERE t.id IN ({ids}) ORDER BY t.id DESC");
        let subtasks = format!(
            "{SELECT_TASKS} FROM tasks t WHERE :with_subtasks AND t.deleted_at IS NULL
               AND t.id IN (SELECT task FROM ancestry WHERE ancestor IN ({ids}) EXCEPT {ids})"
        );
        let [matches, subtasks] = [matches, subtasks].map(|text| {
            selection
                .statement(text)
                .bind(":after", after)
                .bind(":limit", size)
                .bind(":with_subtasks", self.action == Action::Delete)
        });
        let assignee = self.set.as_ref().unwrap_or(&Edit::default()).select_assignee(call);
        let [project, total, assignees, matches, subtasks] = call
            .read([Project::select(call, project.id), selection.total(), assignee, matches, subtasks])
            .await?;
        Total::of(&total)?;

        let (project, assignees, matches): (Project, _, Vec<Task>) =
            (project.one()?, assignees.all()?, matches.all()?);
        let last = matches.last().filter(|_| matches.len() == size).map(|task| task.id);
        let mut outcome = BulkOutcome { matched: matches.len(), ..BulkOutcome::default() };
        let mut changes = Changes::in_project(call, &project);
        for mut task in matches.into_iter().chain(subtasks.all()?) {
            match self.apply(call, &project, &assignees, &mut task, now) {
                Ok(()) if task.events.is_empty() => {}
                Ok(()) => {
                    outcome.add(BulkOutcome {
                        changed: 1,
                        examples: vec![task.reference.clone()],
                        ..BulkOutcome::default()
                    });
                    changes.save(task);
                }
                Err(error) if error.code == Code::InvalidParams => return Err(error),
                Err(error) => outcome.add(BulkOutcome {
                    skipped: 1,
                    reasons: vec![error.to_string()],
                    ..BulkOutcome::default()
                }),
            }
        }
        if !self.dry_run && outcome.changed > 0 {
            changes.commit(call).await?;
        }
        Ok((outcome, last))
    }

    fn apply(
        &self,
        call: &Call,
        project: &Project,
        assignees: &[Assignee],
        task: &mut Task,
        now: Timestamp,
    ) -> Result<()> {
        task.require_present()?;
        match (self.action, &self.set) {
            (Action::Retry, _) => task.retry(call, project)?,
            (Action::Cancel, _) => task.set_status(call, project, Status::Cancelled, None)?,
            (Action::Delete, _) => task.delete(call, now),
            (Action::Edit, edit) => {
                let before = task.editable();
                edit.iter().try_for_each(|edit| edit.apply(call, project, assignees, task))?;
                task.log_edits(&before, &task.editable());
            }
        }
        Ok(())
    }
}

impl BulkOutcome {
    fn add(&mut self, other: Self) {
        self.matched += other.matched;
        self.changed += other.changed;
        self.skipped += other.skipped;
        for (all, more) in [(&mut self.reasons, other.reasons), (&mut self.examples, other.examples)] {
            all.extend(more.into_iter().take(EXAMPLES - all.len()));
        }
    }
}
