use super::columns::FIELDS;
use super::filter::Filter;
use super::selection::{Selection, Total};
use super::sorting::Sort;
use super::{Budget, ROW, TaskView, view_sql};
use crate::catalog::prelude::*;
use crate::catalog::{Order, Toolset};
use crate::macros::word_enum;

word_enum! {
    /// `lease` adds the worker and the expiry, `times` the timestamps, and `settings` the rest.
    pub(super) enum Field {
        Instructions = "instructions" | "description",
        Criteria = "criteria",
        Variables = "variables",
        Result = "result",
        Outputs = "outputs",
        Error = "error",
        Checkpoint = "checkpoint",
        BlockedBy = "blockedBy",
        Attempts = "attempts",
        Lease = "lease",
        Times = "times",
        Settings = "settings",
    }
}

/// List or search tasks, oldest first, as short rows.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTasks {
    #[serde(flatten)]
    filter: Filter,
    #[serde(default)]
    fields: Vec<Field>,
    #[schemars(extend("x-rare" = true))]
    sort: Option<Sort>,
    #[schemars(extend("x-rare" = true))]
    order: Option<Order>,
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskList {
    pub tasks: Vec<TaskView>,
    pub total: u64,
    /// Counting stopped at `total`: there are more.
    pub total_capped: Option<bool>,
    pub offset: u32,
    pub limit: u32,
    pub next_cursor: Option<String>,
}

impl Operation for ListTasks {
    const SPEC: Spec = Spec::new("list_tasks", Effect::Read, Role::ReadOnly, (Method::GET, "/tasks"))
        .listed(&[Main, TaskDriver, Shrimp]);
    type Output = TaskList;

    async fn run(&self, call: &Call) -> Result<TaskList> {
        let (offset, limit) = (self.page.offset.unwrap_or(0), self.page.limit());
        let mut list =
            TaskList { tasks: Vec::new(), total: 0, total_capped: None, offset, limit, next_cursor: None };
        let project = match call.named_project(self.filter.project_id.as_deref()).await {
            // The URL's project comes to be with its first write. Until then it is only empty.
            Err(error) if error.code == Code::ProjectNotFound && self.filter.project_id.is_none() => {
                return Ok(list);
            }
            project => project?,
        };
        let selection = Selection::new(call, &self.filter, project.as_ref());
        let shrimp = [Field::Times].into_iter().filter(|_| call.toolset == Toolset::Shrimp);
        let fields: Vec<_> = self.fields.iter().copied().chain(shrimp).collect();
        let rows = rows(call, &selection, self.sort(), self.order(), &fields);
        let [rows, total] =
            call.read([self.after_cursor(self.page.bind_window(rows))?, selection.total()]).await?;

        let total = Total::of(&total)?;
        (list.total, list.total_capped) = (total.count, total.capped.then_some(true));
        list.tasks = TaskView::all(call, &rows)?;
        if self.page.limit.is_none() {
            list.tasks.iter_mut().for_each(|task| task.fit(&mut Budget::new(8000)));
        }
        list.next_cursor =
            self.page.cursor_after(&rows, &mut list.tasks).map(|position| self.cursor_prefix() + &position);
        Ok(list)
    }
}

impl ListTasks {
    fn sort(&self) -> Sort {
        self.sort.unwrap_or(Sort::Created)
    }

    fn order(&self) -> Order {
        self.order.unwrap_or(self.sort().usual_order())
    }

    /// A position means something only in its own order.
    fn cursor_prefix(&self) -> String {
        format!("{}.{}.", self.sort(), self.order())
    }

    fn after_cursor(&self, statement: Statement) -> Result<Statement> {
        let Some(cursor) = &self.page.cursor else { return Ok(statement) };
        let parts = cursor
            .strip_prefix(&self.cursor_prefix())
            .and_then(|position| position.split_once('.'))
            .and_then(|(key, id)| Some((key.parse::<i64>().ok()?, id.parse::<i64>().ok()?)));
        let (key, id) = parts.ok_or_else(Page::bad_cursor)?;
        Ok(statement.bind(":after_key", key).bind(":after", id))
    }
}

/// A page of rows, each after its cursor. It needs `:limit`.
pub(super) fn rows(
    call: &Call,
    selection: &Selection,
    sort: Sort,
    order: Order,
    fields: &[Field],
) -> Statement {
    let wanted = FIELDS.iter().filter(|(name, _)| fields.iter().any(|field| field.as_str() == *name));
    let more: String = wanted.map(|(_, columns)| format!(", {columns}")).collect();
    let direction = if (sort, order) == (Sort::Created, Order::Desc) { "DESC" } else { "ASC" };
    let text = format!(
        "SELECT page.key || '.' || t.id AS position, {ROW} {more}
         FROM ({}) page CROSS JOIN tasks t ON t.id = page.id ORDER BY page.key, page.id {direction}",
        selection.ids(sort, order)
    );
    view_sql(call, selection.statement(text))
}
