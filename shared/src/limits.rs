//! The stated limits. `docs/limits.md` lists them for users.

pub const BODY_BYTES: usize = 8 * 1024 * 1024;
/// Any one text or JSON value: instructions, a result, a comment.
pub const TEXT_BYTES: usize = 256 * 1024;
pub const JSON_DEPTH: usize = 64;
pub const TASKS_PER_CALL: usize = 1000;
/// How many tasks one bulk change or move takes on.
pub const BULK_TASKS: usize = 5000;
/// A tool result, unless the caller's own `limit` asks for more.
pub const REPLY_CHARS: usize = 25_000;
/// Where counting stops for a `total` that no stored count answers.
pub const COUNTED_ROWS: u64 = 10_000;
