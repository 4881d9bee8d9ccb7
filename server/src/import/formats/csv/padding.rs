//! People type `a, "b, c"`, but to a CSV parser a quote after a space is only a letter.

#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// A cell that so far holds only spaces.
    Padding,
    Plain,
    Quotes,
    /// Just past a closing quote, where another one is an escaped quote.
    AfterQuotes,
}

/// Drops the spaces between the start of a cell and its opening quote.
pub fn without_padding(text: &str, separator: u8) -> String {
    let (mut kept, mut within) = (String::with_capacity(text.len()), Within::Padding);
    for each in text.chars() {
        within = match (within, each) {
            (Within::Quotes, '"') => Within::AfterQuotes,
            (Within::Quotes, _) => Within::Quotes,
            (Within::Padding | Within::AfterQuotes, '"') => {
                kept.truncate(kept.trim_end_matches(' ').len());
                Within::Quotes
            }
            (Within::Padding, ' ') => Within::Padding,
            _ if each == '\n' || each == char::from(separator) => Within::Padding,
            _ => Within::Plain,
        };
        kept.push(each);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spaces_before_an_opening_quote_go() {
        assert_eq!(
            without_padding(r#" "a", b, "c, ""d"", "" e", f "g""#, b','),
            r#""a", b,"c, ""d"", "" e", f "g""#
        );
    }
}
