//! Writing to a terminal, where other people's text must stay text.

use std::io::Write;

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print(text: impl AsRef<str>) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", text.as_ref().trim_end())?)
}

/// Without the control characters that could drive the terminal.
pub fn printable(text: &str) -> String {
    text.chars().filter(|each| !each.is_control() || matches!(each, '\n' | '\t')).collect()
}

/// Printable, on one line, and at most `width` columns wide.
pub fn one_line(text: &str, width: usize) -> String {
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    console::truncate_str(&line, width, "…").into_owned()
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_line_fits_and_holds_no_control_character(text in "[a-z界 \\x00-\\x1f\\x7f-\\x9f\\[;0-9]*", width in 1..40_usize) {
        let line = one_line(&text, width);
        proptest::prop_assert!(!line.contains(char::is_control) && console::measure_text_width(&line) <= width);
    }
}
