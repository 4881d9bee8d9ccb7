//! The stated limits. `docs/limits.md` lists them for users.

use axum::body::{Body, Bytes};
use futures::{TryStreamExt, future};
use http::header::CONTENT_LENGTH;
use http::request::Parts;

use crate::{Code, Result};

pub const BODY_BYTES: usize = 8 * 1024 * 1024;
/// Any one text or JSON value: instructions, a result, a comment.
pub const TEXT_BYTES: usize = 256 * 1024;
/// Instructions once their template and variables are filled in.
pub const RENDERED_BYTES: usize = 4 * TEXT_BYTES;
pub const JSON_DEPTH: usize = 64;
pub const TASKS_PER_CALL: usize = 1000;
/// How many tasks one bulk change or move takes on.
pub const BULK_TASKS: usize = 5000;
/// A tool result, unless the caller's own `limit` asks for more.
pub const REPLY_CHARS: usize = 25_000;
/// What a reply's long parts may fill. The rest is room for its other keys and for notifications.
pub const REPLY_ROOM: usize = REPLY_CHARS - 5000;
/// Where counting stops for a `total` that no stored count answers.
pub const COUNTED_ROWS: u64 = 10_000;
/// Messages in one JSON-RPC batch.
pub const BATCH_MESSAGES: usize = 100;

/// Reads a request's body. One that is too large is never held in memory.
pub(crate) async fn read_body(request: &Parts, body: Body) -> Result<Bytes> {
    let too_large =
        || Code::TooLarge.because(format!("A request body may hold at most {} MiB.", BODY_BYTES >> 20));
    let declared =
        request.headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if let Some(length) = declared.filter(|length| *length > BODY_BYTES) {
        // A client that is still sending sees a broken pipe and not our answer, so a near miss is heard out.
        if length <= 4 * BODY_BYTES {
            _ = body.into_data_stream().try_for_each(|_| future::ok(())).await;
        }
        return Err(too_large());
    }
    axum::body::to_bytes(body, BODY_BYTES).await.map_err(|_| too_large())
}
