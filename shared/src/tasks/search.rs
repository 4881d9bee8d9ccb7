//! Preparing text and queries for FTS5.

use crate::task_types::template::{self, Variables};

const MAX_TERMS: usize = 32;

/// What a search finds a task by. A template's own words are left out, as all its tasks share them.
pub(crate) fn task_text(title: &str, instructions: Option<&str>, variables: Option<&Variables>) -> String {
    let mut text = format!("{title}\n{}", instructions.unwrap_or_default());
    for value in variables.into_iter().flat_map(Variables::values) {
        text.push('\n');
        text.push_str(&template::value_text(value));
    }
    indexable(text)
}

/// Scripts that are written without spaces are indexed by character, so that any word in them is a phrase.
pub(crate) fn indexable(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
    text.chars()
        .flat_map(|c| if is_unspaced(c) { [Some(' '), Some(c), Some(' ')] } else { [Some(c), None, None] })
        .flatten()
        .collect()
}

/// Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles attach to their nouns.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF
        | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0x20000..=0x323AF)
}

/// A query that needs all of `text`'s words. "Quoted words" must be adjacent, and a final `*` matches any
/// ending. Nothing else is syntax, so any text is a safe query.
pub(crate) fn all_words(text: &str) -> String {
    let parts = text.split('"').enumerate();
    let terms = parts.flat_map(
        |(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
    );
    query(terms, " ")
}

/// A query that needs any of `text`'s longer words, for finding related text.
pub(crate) fn any_word(text: &str) -> String {
    query(text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).take(12), " OR ")
}

fn query<'a>(terms: impl Iterator<Item = &'a str>, separator: &str) -> String {
    let phrase = |term: &str| {
        format!("\"{}\"{}", indexable(term.to_owned()), if term.ends_with('*') { "*" } else { "" })
    };
    let phrases: Vec<_> =
        terms.filter(|term| term.chars().any(char::is_alphanumeric)).take(MAX_TERMS).map(phrase).collect();
    // An empty phrase matches nothing, where an empty query would be an error.
    if phrases.is_empty() { "\"\"".to_owned() } else { phrases.join(separator) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_are_only_words() {
        assert_eq!(all_words(r#"a OR b:c -d "e f" g* ( ""#), r#""a" "OR" "b:c" "-d" "e f" "g*"*"#);
        assert_eq!(all_words("登录"), r#"" 登  录 ""#);
        assert_eq!(all_words("* ()"), r#""""#);
    }
}
