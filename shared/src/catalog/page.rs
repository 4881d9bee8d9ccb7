//! Paging, the same for every list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::Statement;
use crate::{Error, Result, limits};

const DEFAULT_LIMIT: u32 = 100;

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

    /// Cuts `rows` to the page, and returns the next one's cursor if rows remain. Unless the caller chose
    /// a limit, the page also ends where the reply would grow too long.
    pub fn cut<T: Serialize, C: ToString>(
        &self,
        rows: &mut Vec<T>,
        cursor_of: impl Fn(&T) -> C,
    ) -> Option<String> {
        let mut keep = self.limit() as usize;
        if self.limit.is_none() {
            // The rest is room for the reply's other keys and for notifications.
            let mut room = limits::REPLY_CHARS - 4000;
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
