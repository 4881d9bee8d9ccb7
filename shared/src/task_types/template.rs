//! `{{variable}}` templates. All other braces are literal, and a value is never rendered again.

use serde_json::{Map, Value};

use crate::{Code, Result, limits};

pub type Variables = Map<String, Value>;

const MAX_NAME_BYTES: usize = 64;

enum Piece<'a> {
    Literal(&'a str),
    Placeholder { name: &'a str, written: &'a str },
}

fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let literal_length = |text: &str| {
            1 + text.as_bytes()[1..].iter().position(|byte| *byte == b'{').unwrap_or(text.len() - 1)
        };
        let name = placeholder(Some(text).filter(|text| !text.is_empty())?);
        let (written, rest) = text.split_at(name.map_or_else(|| literal_length(text), |(_, length)| length));
        text = rest;
        Some(name.map_or(Piece::Literal(written), |(name, _)| Piece::Placeholder { name, written }))
    })
}

/// The name and whole length of the placeholder with which `text` starts, if it does.
fn placeholder(text: &str) -> Option<(&str, usize)> {
    let inner = text.strip_prefix("{{")?.trim_start_matches(' ');
    let (name, rest) = inner.split_at(inner.find(|c: char| !(c.is_alphanumeric() || "_-".contains(c)))?);
    let rest = rest.trim_start_matches(' ').strip_prefix("}}")?;
    (1..=MAX_NAME_BYTES).contains(&name.len()).then_some((name, text.len() - rest.len()))
}

/// The variables that a template uses, sorted.
pub fn names(template: &str) -> Vec<String> {
    let names = pieces(template).filter_map(|piece| match piece {
        Piece::Placeholder { name, .. } => Some(name.to_owned()),
        Piece::Literal(_) => None,
    });
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// A task's instructions: its type's template, then its own text. A placeholder with no variable stays as written.
pub fn instructions(
    template: Option<&str>,
    own: Option<&str>,
    variables: Option<&Variables>,
) -> Result<Option<String>> {
    let mut rendered = String::new();
    for text in [template, own].into_iter().flatten() {
        if !rendered.is_empty() {
            rendered.push_str("\n\n");
        }
        for piece in pieces(text) {
            match piece {
                Piece::Literal(literal) => rendered.push_str(literal),
                Piece::Placeholder { name, written } => {
                    match variables.and_then(|variables| variables.get(name)) {
                        Some(value) => rendered.push_str(&value_text(value)),
                        None => rendered.push_str(written),
                    }
                }
            }
            // A short template can repeat a long value without end.
            if rendered.len() > limits::RENDERED_BYTES {
                let limit = limits::RENDERED_BYTES >> 10;
                return Err(Code::TooLarge
                    .because(format!("The instructions would render to more than {limit} KiB.")));
            }
        }
    }
    Ok(Some(rendered).filter(|text| !text.is_empty()))
}

pub fn value_text(value: &Value) -> std::borrow::Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Into::into)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn render(template: &str, variables: Value) -> String {
        instructions(Some(template), None, variables.as_object()).unwrap().unwrap_or_default()
    }

    #[test]
    fn other_braces_stay_literal() {
        let rendered =
            render("{{{a}}} {{ b }} ${{ secrets.KEY }} {x} {{c}} {{", json!({ "a": 1, "b": "{{a}}" }));
        assert_eq!(rendered, "{1} {{a}} ${{ secrets.KEY }} {x} {{c}} {{");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_is_unchanged_without_variables(text in "[{} aé_]{0,40}") {
            prop_assert_eq!(render(&text, json!({})), text);
        }

        #[test]
        fn a_value_arrives_as_it_was_given(before in "[^{]*", value: String) {
            prop_assert_eq!(render(&format!("{before}{{{{v}}}}"), json!({ "v": value })), format!("{before}{value}"));
        }
    }
}
