//! The SQL that finds the tasks of a [`Filter`], at a cost that follows the page and not the project.

use super::assignee::ME;
use super::filter::{Filter, StatusFilter};
use super::{NAMED_TASKS, Priority, TASK, search};
use crate::catalog::prelude::*;
use crate::db::Rows;
use crate::projects::ProjectHandle;
use crate::task_types::unknown_type;
use crate::{limits, text};

pub(super) struct Selection {
    /// Holds the parameters of every query below.
    params: Statement,
    /// Conditions on project, status and state, which `task_counts` has too. `@` stands for the table.
    place: String,
    /// Conditions on the task `t`, each starting with AND.
    pub conditions: String,
    /// A FROM clause with `t` that reaches only likely tasks, and its column that holds their ids in order.
    pub source: Option<(&'static str, &'static str)>,
    pub spans_server: bool,
    /// It is one project, and likely to be much of it.
    pub is_broad: bool,
}

const SEARCH: (&str, &str) = ("task_search(:query) s CROSS JOIN tasks t ON t.id = s.rowid", "s.rowid");

const TYPE: &str =
    "(SELECT id FROM task_types WHERE uuid = lower(:type) OR (project = :project AND name = :type))";

/// The actor that `assignedTo` names. `@me` is a person with their agents, or an agent with its owner's others.
const ACTORS: &str = formatcp!(
    "(SELECT id FROM actors WHERE iif(:assigned_to = '{ME}', coalesce(:owner, :actor) IN (id, owner), name = :assigned_to))"
);

/// Tasks that those actors are assigned or hold. A name that is no actor's is an agent's, working or finished.
const ASSIGNED: &str = formatcp!(
    "t.id IN (SELECT id FROM tasks INDEXED BY tasks_by_assignee WHERE assignee IN {ACTORS}
              UNION ALL SELECT task FROM leases WHERE outcome IS NULL AND (+actor IN {ACTORS} OR agent = :assigned_to)
              UNION ALL SELECT id FROM (SELECT 1 WHERE NOT EXISTS {ACTORS}) CROSS JOIN tasks WHERE agent = :assigned_to)"
);

impl Selection {
    pub fn new(call: &Call, filter: &Filter, project: Option<&ProjectHandle>) -> Self {
        let status = filter.status.unwrap_or(StatusFilter::All);
        let tags = filter.tags.as_deref().unwrap_or_default();
        let project_name = project.map(|project| project.name.as_str());
        let keys = filter
            .task_ids
            .as_ref()
            .map(|keys| keys.iter().map(|key| key.canonical(project_name)).collect::<Vec<_>>());
        let mut params = call
            .sql("")
            .bind(":project", project.map(|project| project.id))
            .bind(":statuses", text::list(status.statuses()))
            .bind(":state", &filter.state)
            .bind(":query", filter.query.as_deref().map(search::all_words))
            .bind(":assigned_to", &filter.assigned_to)
            .bind(":owner", call.caller.owner)
            .bind(":tag", tags.first())
            .bind_json(":tags", tags)
            .bind(":batch", &filter.batch_id)
            .bind(":type", &filter.type_id)
            .bind(":priority", filter.priority.map(Priority::rank))
            .bind(":due_before", filter.due_before)
            .bind_json(":keys", &keys);
        if let Some(parent) = &filter.parent_id {
            params = parent.bind(call, project_name, params);
        }

        let due = match project {
            Some(_) => {
                "t.id IN (SELECT id FROM tasks INDEXED BY tasks_by_due_date WHERE project = :project AND due_at < :due_before)"
            }
            None => "t.id IN (SELECT id FROM tasks INDEXED BY tasks_by_due_date WHERE due_at < :due_before)",
        };
        let conditions = [
            (keys.is_some(), formatcp!("t.id IN (SELECT t.id FROM {NAMED_TASKS})")),
            (filter.parent_id.is_some(), formatcp!("t.parent = {TASK}")),
            (filter.batch_id.is_some(), "t.batch = :batch"),
            (
                filter.type_id.is_some(),
                "EXISTS (SELECT 1 FROM task_types y WHERE y.id = t.task_type AND (y.name = :type OR y.uuid = lower(:type)))",
            ),
            (!tags.is_empty(), "EXISTS (SELECT 1 FROM task_tags WHERE tag = :tag AND task = t.id)"),
            (
                tags.len() > 1,
                "NOT EXISTS (SELECT 1 FROM json_each(:tags) wanted WHERE NOT EXISTS (SELECT 1 FROM task_tags WHERE tag = wanted.value AND task = t.id))",
            ),
            (filter.assigned_to.is_some(), ASSIGNED),
            (filter.priority.is_some(), "+t.priority = :priority"),
            (filter.due_before.is_some(), due),
            (filter.include_subtasks == Some(false), "+t.parent IS NULL"),
        ];
        let conditions = conditions
            .into_iter()
            .filter_map(|(applies, sql)| applies.then_some(sql))
            .chain(status.condition());

        let sources = [
            (filter.query.is_some(), Some(SEARCH)),
            // Each of these is a condition of the form `t.id IN (…)`.
            (
                keys.is_some() || filter.assigned_to.is_some() || filter.due_before.is_some(),
                Some(("tasks t NOT INDEXED", "t.id")),
            ),
            (filter.parent_id.is_some(), Some(("tasks t INDEXED BY tasks_by_parent", "t.id"))),
            (status == StatusFilter::Parked, Some(("tasks t INDEXED BY tasks_parked", "t.id"))),
            (status.is_rare(), None),
            (filter.batch_id.is_some(), Some(("tasks t INDEXED BY tasks_by_batch", "t.id"))),
            (
                !tags.is_empty(),
                Some(("task_tags g CROSS JOIN tasks t ON g.tag = :tag AND t.id = g.task", "g.task")),
            ),
            (
                filter.type_id.is_some() && project.is_some(),
                Some((
                    formatcp!(
                        "(SELECT {TYPE} AS id) y0 CROSS JOIN tasks t INDEXED BY tasks_by_type ON t.task_type = y0.id"
                    ),
                    "t.id",
                )),
            ),
        ];
        Self {
            params,
            place: format!(
                "{} AND instr(:statuses, @.status) AND (:state IS NULL OR @.state = :state COLLATE NOCASE)",
                if project.is_some() {
                    "@.project = :project"
                } else {
                    formatcp!("(:scope IS NULL OR @.project IN {SCOPE})")
                }
            ),
            conditions: conditions.map(|condition| format!(" AND {condition}")).collect(),
            source: sources.into_iter().find_map(|(applies, source)| applies.then_some(source)).flatten(),
            spans_server: project.is_none()
                && call.caller.scope.is_none()
                && filter.state.is_none()
                && status == StatusFilter::All,
            is_broad: project.is_some() && !status.is_rare(),
        }
    }

    /// Whether anything but the project narrows it.
    pub fn is_narrowed(&self, filter: &Filter) -> bool {
        filter.status.is_some()
            || filter.state.is_some()
            || self.source.is_some()
            || !self.conditions.is_empty()
    }

    /// For a place with few tasks, where testing each of them is quicker than reading all that a filter matches.
    pub fn among_few(mut self) -> Self {
        if self.source.take() == Some(SEARCH) {
            self.conditions += " AND EXISTS (SELECT 1 FROM task_search(:query) WHERE rowid = t.id)";
        }
        self
    }

    /// Conditions on `c`, a row of `task_counts`.
    pub(super) fn place_of_counts(&self) -> String {
        self.place.replace('@', "c")
    }

    /// The counts are asked first, so that an empty column costs nothing however many tasks the source yields.
    pub(super) fn place_of_task(&self) -> String {
        let (on_counts, on_task) = (self.place_of_counts(), self.place.replace('@', "+t"));
        format!("EXISTS (SELECT 1 FROM task_counts c WHERE c.n > 0 AND {on_counts}) AND {on_task}")
    }

    /// A query built on [`Self::ids`], from the start of the list unless more is bound.
    pub fn statement(&self, text: String) -> Statement {
        self.params
            .with_sql(text)
            .bind(":after", None::<i64>)
            .bind(":after_key", None::<i64>)
            .bind(":offset", 0_u32)
    }

    /// Counts the matches, and checks that what the filter names exists. Read its row with [`Total::of`].
    pub fn total(&self) -> Statement {
        let conditions = &self.conditions;
        let (on_counts, cap) = (self.place_of_counts(), limits::COUNTED_ROWS);
        let counted = |matches: String| {
            format!(
                "(SELECT count(*) FROM (SELECT 1 FROM {matches} {conditions} LIMIT {cap} + 1)) AS total, 1 AS counted"
            )
        };
        let total = match self.source {
            None if conditions.is_empty() => format!(
                "(SELECT coalesce(sum(n), 0) FROM task_counts c WHERE {on_counts}) AS total, 0 AS counted"
            ),
            None => counted(format!(
                "task_counts c CROSS JOIN tasks t INDEXED BY tasks_by_status
                 ON t.project = c.project AND t.status = c.status AND t.state = c.state WHERE {on_counts}"
            )),
            Some((source, _)) => counted(format!("{source} WHERE {}", self.place_of_task())),
        };
        self.params.with_sql(format!(
            "SELECT {total}, iif(:project IS NULL OR {TYPE} IS NOT NULL, NULL, :type) AS unknown_type,
               (SELECT iif(max(name = :state COLLATE NOCASE), NULL, group_concat(name, ', ')) FROM states
                WHERE project = :project AND :state IS NOT NULL) AS other_states"
        ))
    }
}

pub(super) struct Total {
    pub count: u64,
    /// Counting stopped: there are more.
    pub capped: bool,
}

impl Total {
    pub fn of(rows: &Rows) -> Result<Self> {
        #[derive(Deserialize)]
        struct Row {
            total: u64,
            counted: bool,
            unknown_type: Option<String>,
            other_states: Option<String>,
        }
        let row: Row = rows.one()?;
        if let Some(key) = row.unknown_type {
            return Err(unknown_type(&key));
        }
        if let Some(states) = row.other_states {
            return Err(Error::invalid(format!("state: the project's states are {states}.")));
        }
        let capped = row.counted && row.total > limits::COUNTED_ROWS;
        Ok(Self { count: if capped { limits::COUNTED_ROWS } else { row.total }, capped })
    }
}
