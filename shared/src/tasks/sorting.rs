//! The SQL for one page of a [`Selection`], read in order from an index wherever there is one.

use super::selection::Selection;
use crate::catalog::Order;
use crate::macros::word_enum;

word_enum! {
    pub(super) enum Sort {
        Created = "created" | "created_at" | "createdAt" | "num",
        Priority = "priority",
        Updated = "updated" | "updated_at" | "updatedAt",
        Due = "due" | "due_date" | "dueAt",
    }
}

impl Sort {
    pub fn usual_order(self) -> Order {
        if matches!(self, Self::Priority | Self::Updated) { Order::Desc } else { Order::Asc }
    }
}

/// The key of a task with no due date, which comes last in either order.
const UNDATED: i64 = i64::MAX;
const WINDOW: &str = "LIMIT :limit OFFSET :offset";
/// Enough rows from one part of a list to fill the page by themselves.
const SHARE: &str = "LIMIT :limit + :offset";

/// SQL for a task `t`: its sort key, whether it lies beyond the cursor, and its order.
struct Position {
    key: String,
    beyond: String,
    order_by: String,
}

impl Position {
    fn of(sort: Sort, order: Order, id: &str) -> Self {
        let sign = sign(order);
        let key = match sort {
            Sort::Created => {
                let (beyond, direction) = order.keyset(id);
                return Self { key: "0".to_owned(), beyond, order_by: format!("{id} {direction}") };
            }
            Sort::Priority => format!("{sign}t.priority"),
            Sort::Updated => format!("{sign}t.updated_at"),
            Sort::Due => format!("coalesce({sign}t.due_at, {UNDATED})"),
        };
        let beyond = format!("(:after IS NULL OR ({key}, t.id) > (:after_key, :after))");
        Self { beyond, order_by: format!("{key}, t.id"), key }
    }
}

fn sign(order: Order) -> &'static str {
    if order == Order::Desc { "-" } else { "" }
}

impl Selection {
    /// A query for `id` and the sort `key`, in order, after the cursor `(:after_key, :after)` and within `:limit` and `:offset`.
    pub fn ids(&self, sort: Sort, order: Order) -> String {
        if let Some((source, id)) =
            self.source.or(self.spans_server.then_some(("tasks t NOT INDEXED", "t.id")))
        {
            return format!("{} {WINDOW}", self.filtered(source, &Position::of(sort, order, id)));
        }
        let position = Position::of(sort, order, "t.id");
        let (in_run, run_order) = match sort {
            Sort::Due if self.is_broad => return self.by_due_date(order),
            Sort::Priority => {
                let key = format!("{}pr.value", sign(order));
                (
                    format!(
                        "{key} >= coalesce(:after_key, -4) AND t.id > iif({key} = :after_key, :after, 0)"
                    ),
                    "t.id",
                )
            }
            _ => (position.beyond.clone(), position.order_by.as_str()),
        };
        format!("{} {WINDOW}", self.merged(&position, &in_run, run_order))
    }

    fn filtered(&self, source: &str, Position { key, beyond, order_by }: &Position) -> String {
        let (place, conditions) = (self.place_of_task(), &self.conditions);
        format!(
            "SELECT t.id, {key} AS key FROM {source} WHERE {place} {conditions} AND {beyond} ORDER BY {order_by}"
        )
    }

    /// `tasks_by_status` holds each (project, status, state, priority) in id order: take a page from each, and merge.
    fn merged(&self, Position { key, order_by, .. }: &Position, in_run: &str, run_order: &str) -> String {
        let (place, conditions) = (self.place_of_counts(), &self.conditions);
        format!(
            "SELECT t.id, {key} AS key FROM task_counts c CROSS JOIN json_each('[4,3,2,1,0]') pr CROSS JOIN tasks t
             WHERE c.n > 0 AND {place} AND (:priority IS NULL OR pr.value = :priority) AND t.id IN (
               SELECT t.id FROM tasks t INDEXED BY tasks_by_status
               WHERE t.project = c.project AND t.status = c.status AND t.state = c.state AND t.priority = pr.value
                 {conditions} AND {in_run} ORDER BY {run_order} {SHARE})
             ORDER BY {order_by}"
        )
    }

    /// The dated tasks come from their index, and the undated ones follow.
    fn by_due_date(&self, order: Order) -> String {
        let position = Position::of(Sort::Due, order, "t.id");
        let in_run = format!("t.due_at IS NULL AND t.id > iif(:after_key = {UNDATED}, :after, 0)");
        let undated = self.merged(&position, &in_run, "t.id");
        let (from_cursor, direction) = match order {
            Order::Asc => (format!(">= coalesce(:after_key, -{UNDATED})"), "ASC"),
            Order::Desc => (format!("<= coalesce(-:after_key, {UNDATED})"), "DESC"),
        };
        let in_index = Position {
            beyond: format!("t.project = :project AND t.due_at {from_cursor} AND {}", position.beyond),
            order_by: format!("t.due_at {direction}, t.id"),
            ..position
        };
        let dated = self.filtered("tasks t INDEXED BY tasks_by_due_date", &in_index);
        format!(
            "SELECT * FROM ({dated} {SHARE}) UNION ALL SELECT * FROM ({undated} {SHARE}) ORDER BY key, id {WINDOW}"
        )
    }
}
