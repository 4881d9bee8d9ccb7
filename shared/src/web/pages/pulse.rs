//! The two figures that every page starts from, in one cheap read.

use const_format::formatcp;

use crate::Result;
use crate::activity::{EventId, LAST_EVENT};
use crate::catalog::{Call, SCOPE};
use crate::limits::COUNTED_ROWS;
use crate::planning::{Question, SELECT_QUESTIONS};
use crate::projects::Counts;
use crate::tasks::IS_PARKED;

#[derive(serde::Deserialize)]
pub(super) struct Pulse {
    pub last_event: EventId,
    /// Open questions, and tasks that are to review, failed or parked.
    pub inbox_size: u64,
}

impl Pulse {
    pub async fn read(call: &Call) -> Result<Self> {
        let select = formatcp!(
            "SELECT {LAST_EVENT} AS last_event,
               (SELECT count(*) FROM ({SELECT_QUESTIONS} WHERE {} LIMIT 1000))
                 + (SELECT count(*) FROM (SELECT 1 FROM tasks t INDEXED BY tasks_parked
                    WHERE {IS_PARKED} AND +t.status = 'waiting' AND (:scope IS NULL OR t.project IN {SCOPE})
                    LIMIT {COUNTED_ROWS}))
                 + coalesce(review + failed, 0) AS inbox_size
             FROM ({} AND (:scope IS NULL OR project IN {SCOPE}))",
            Question::IS_OPEN,
            Counts::SELECT
        );
        let [pulse] = call.read([call.sql(select)]).await?;
        pulse.one()
    }
}
