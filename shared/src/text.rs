//! Shortening and listing text for replies.

use std::borrow::Cow;
use std::fmt::Display;

/// The first `chars` characters of `text`.
pub fn head(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// At most `chars` characters of `text`, ending in an ellipsis if there was more.
pub fn excerpt(text: &str, chars: usize) -> Cow<'_, str> {
    if head(text, chars).len() == text.len() {
        return text.into();
    }
    format!("{}…", head(text, chars.saturating_sub(1))).into()
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Cuts `text` so that its JSON form has about `room` characters. The size is an `Err` if it was cut.
pub fn fit(text: &mut String, room: usize) -> Result<usize, usize> {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += escaped_width(*c);
        used > room
    });
    let Some((end, _)) = overflow else { return Ok(used) };
    text.truncate(end);
    text.push('…');
    Err(room)
}

fn escaped_width(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        c if c < ' ' => 6,
        _ => 1,
    }
}
