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
