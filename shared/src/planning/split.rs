use std::collections::HashSet;

use crate::catalog::prelude::*;
use crate::catalog::schema;
use crate::macros::word_enum;
use crate::projects::{Project, ProjectHandle};
use crate::tasks::{
    Budget, Changes, Creation, EVERYTHING, KeyedTask, REF, SELECT_TASKS, TASK, Task, TaskId, TaskKey,
    TaskView, VISIBLE_REF, view_sql,
};
use crate::workflow::Kind;
use crate::{limits, text};

word_enum! {
    enum Replan { Append = "append", Replace = "replace" }
}

/// Add subtasks to a task, all or none. Without subtasks it changes nothing, and returns context for planning.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::opaque("subtasks"))]
pub struct SplitTasks {
    task_id: TaskKey,
    #[schemars(extend("x-rare" = true))]
    project_id: Option<String>,
    /// As in create_tasks
    #[serde(default)]
    #[schemars(length(max = limits::TASKS_PER_CALL))]
    subtasks: Vec<KeyedTask>,
    /// How you mean to split it, such as sequential or parallel
    #[schemars(length(max = 2000), extend("x-rare" = true))]
    approach: Option<String>,
    /// replace deletes the subtasks that have not started
    mode: Option<Replan>,
    #[serde(default)]
    dry_run: bool,
}

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Split {
    /// The id of the task that was split.
    parent_task: String,
    changed: bool,
    /// The new subtasks; when nothing changed, those that it has.
    subtasks: Vec<Subtask>,
    /// The subtasks that `replace` deleted, or would.
    removed: Option<Vec<String>>,
    /// In a dry run: the titles of those that would be added.
    would_add: Option<Vec<String>>,
    task: Option<TaskView>,
    rules: Option<Json>,
    guidance: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Subtask {
    id: String,
    r#ref: String,
    title: String,
    dependencies: Vec<String>,
}

/// Aggregates tasks `t` into a list of [`Subtask`]s. It wants a FROM clause, and [`view_sql`].
pub(super) const SUBTASKS: &str = formatcp!(
    "SELECT json_group_array(json_object('id', t.uuid, 'ref', {REF}, 'title', t.title, 'dependencies', json((
       SELECT json_group_array(iif(:by_id AND {VISIBLE_REF} <> 'hidden', o.uuid, {VISIBLE_REF}))
       FROM links l CROSS JOIN tasks o ON o.id = l.target WHERE l.task = t.id AND l.kind = 'depends_on'))))"
);

impl Operation for SplitTasks {
    const SPEC: Spec =
        Spec::new("split_tasks", Effect::Create, Role::Member, (Method::POST, "/tasks/{taskId}/subtasks"))
            .listed(&[Main, Shrimp])
            .destructive();
    type Output = Split;

    async fn run(&self, call: &Call) -> Result<Split> {
        if self.subtasks.is_empty() {
            return self.advise(call).await;
        }
        let family = call.sql(formatcp!(
            "{SELECT_TASKS} FROM ancestry a CROSS JOIN tasks t ON t.id = a.task
             WHERE :replacing AND a.ancestor = {TASK} AND t.deleted_at IS NULL ORDER BY t.depth DESC LIMIT {} + 1",
            limits::BULK_TASKS
        ));
        let family = family.bind(":replacing", self.mode == Some(Replan::Replace));
        let (parent, project, [family]) =
            Task::load_with(call, &self.task_id, self.project_id.as_deref(), [family]).await?;
        let tasks: Vec<_> = self
            .subtasks
            .iter()
            .map(|subtask| subtask.clone().under(&TaskKey(parent.uuid.clone())))
            .collect();
        let creation = Creation::plan(call, &ProjectHandle::from(&project), &tasks).await?;
        let (removal, removed) =
            remove_unstarted(call, &project, Task::family(&family)?, creation.builds_on());
        let removed = Some(removed).filter(|removed| !removed.is_empty());
        if self.dry_run {
            return Ok(Split {
                parent_task: parent.uuid,
                removed,
                would_add: Some(creation.titles()),
                ..Split::default()
            });
        }
        let answer = call.sql(formatcp!(
            "SELECT json_object('parentTask', :parent, 'changed', json('true'), 'removed', json(:removed), 'subtasks', ({SUBTASKS} FROM {}))",
            Creation::ASKED
        ));
        // Removal comes second, so that the parent never looks finished in between.
        creation
            .commit(
                call,
                removal.statements(call),
                view_sql(call, answer).bind(":parent", parent.uuid).bind_json(":removed", &removed),
            )
            .await
    }
}

impl SplitTasks {
    async fn advise(&self, call: &Call) -> Result<Split> {
        let queries = [
            formatcp!("SELECT {EVERYTHING} FROM tasks t WHERE t.id = {TASK}"),
            formatcp!(
                "{SUBTASKS} FROM (SELECT * FROM tasks WHERE parent = {TASK} AND status <> 'deleted' ORDER BY id LIMIT 30) t"
            ),
        ];
        let queries = queries.map(|text| view_sql(call, call.sql(text)));
        let (parent, project, [task, subtasks]) =
            Task::load_with(call, &self.task_id, self.project_id.as_deref(), queries).await?;
        let mut task = TaskView::one(call, &task)?;
        task.fit(&mut Budget::new(6000));
        let approach = self
            .approach
            .as_ref()
            .map(|approach| format!(" Follow your approach: {}.", text::excerpt(approach, 500)));
        let guidance = format!(
            "Nothing changed: the server does not invent subtasks. Call split_tasks again with subtasks: \
             [{{key, title, instructions, criteria, dependsOn, locks}}].{} Make each small enough for one sitting, with \
             instructions that stand alone. For sequential work, name earlier keys in dependsOn; for parallel work, leave \
             it out and give each the paths that it changes as locks.",
            approach.unwrap_or_default()
        );
        let (task, rules, guidance) = (Some(task), project.rules, Some(guidance));
        Ok(Split {
            parent_task: parent.uuid,
            subtasks: subtasks.scalar()?,
            task,
            rules,
            guidance,
            ..Split::default()
        })
    }
}

/// `family` comes deepest first, so a subtask that stays keeps its ancestors too.
fn remove_unstarted(
    call: &Call,
    project: &Project,
    family: Vec<Task>,
    mut needed: HashSet<TaskId>,
) -> (Changes, Vec<String>) {
    let (mut changes, mut removed, now) = (Changes::in_project(call, project), Vec::new(), call.now());
    for mut task in family {
        if matches!(task.kind, Kind::Queued | Kind::Waiting)
            && !task.has_started
            && !needed.contains(&task.id)
        {
            task.delete(call, now);
            removed.push(task.reference.clone());
            changes.save(task);
        } else {
            needed.extend(task.parent);
        }
    }
    removed.reverse();
    (changes, removed)
}
