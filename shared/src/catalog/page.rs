//! Paging, the same for every list.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::db::{Rows, Statement, Value};
use crate::macros::word_enum;
use crate::{Error, Result, limits, text};

const DEFAULT_LIMIT: u32 = 100;

word_enum! {
    pub enum Order { Asc = "asc", Desc = "desc" }
}

impl Order {
    /// The condition that `column` lies beyond the cursor `:after`, and the direction for ORDER BY.
    pub fn keyset(self, column: &str) -> (String, &'static str) {
        match self {
            Self::Asc => (format!("{column} > coalesce(:after, 0)"), "ASC"),
            Self::Desc => (format!("{column} < coalesce(:after, {})", i64::MAX), "DESC"),
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Page {
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<u32>,
    /// The previous page's nextCursor
    pub cursor: Option<String>,
    #[schemars(range(max = 100_000_000), extend("x-rare" = true))]
    pub offset: Option<u32>,
}

impl Page {
    pub fn limit(&self) -> u32 {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    /// Binds `:after` (the cursor's row id, or NULL), `:offset`, and a `:limit` with one row to spare.
    pub fn bind(&self, statement: Statement) -> Result<Statement> {
        let after =
            self.cursor.as_deref().map(|cursor| cursor.parse::<i64>().map_err(|_| Self::bad_cursor()));
        Ok(self.bind_window(statement).bind(":after", after.transpose()?))
    }

    /// [`Self::bind`] for a list that reads its own kind of cursor.
    pub fn bind_window(&self, statement: Statement) -> Statement {
        statement.bind(":limit", self.limit() + 1).bind(":offset", self.offset.unwrap_or(0))
    }

    pub fn bad_cursor() -> Error {
        Error::invalid("cursor: give the nextCursor of the previous page of the same list, unchanged.")
    }

    /// Cuts a text that would fill the reply by itself, unless the caller chose a limit.
    pub fn shorten(&self, text: &mut Option<String>) {
        if let Some(text) = text.as_mut().filter(|_| self.limit.is_none())
            && text::fit(text, 15_000).is_err()
        {
            text.push_str(" (cut; give limit to get it whole)");
        }
    }

    /// The page and the next one's cursor, from rows whose first column is their cursor.
    pub fn of<T: Serialize + DeserializeOwned>(&self, rows: &Rows) -> Result<(Vec<T>, Option<String>)> {
        let mut items = rows.all()?;
        let next_cursor = self.cursor_after(rows, &mut items);
        Ok((items, next_cursor))
    }

    /// Cuts `items`, which were decoded from `rows`, to the page, and returns the next one's cursor if more remain.
    pub fn cursor_after<T: Serialize>(&self, rows: &Rows, items: &mut Vec<T>) -> Option<String> {
        self.cut(items, |_| "")?;
        match rows.rows.get(items.len() - 1)?.first()? {
            Value::Integer(position) => Some(position.to_string()),
            Value::Text(position) => Some(position.clone()),
            _ => None,
        }
    }

    /// Cuts `rows` to the page, and returns the next one's cursor if rows remain. Unless the caller chose
    /// a limit, the page also ends where the reply would grow too long.
    pub fn cut<T: Serialize, C: ToString>(
        &self,
        rows: &mut Vec<T>,
        cursor_of: impl Fn(&T) -> C,
    ) -> Option<String> {
        let mut keep = self.limit() as usize;
        if self.limit.is_none() {
            let mut room = limits::REPLY_ROOM;
            let fitting = rows.iter().take_while(|row| {
                let size = serde_json::to_string(row).map_or(0, |json| json.chars().count() + 1);
                room.checked_sub(size).map(|left| room = left).is_some()
            });
            keep = keep.min(fitting.count().max(1));
        }
        if rows.len() <= keep {
            return None;
        }
        rows.truncate(keep);
        rows.last().map(|row| cursor_of(row).to_string())
    }
}
