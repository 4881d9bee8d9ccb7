//! The parts that pages are made of.

mod chart;
mod form;
pub mod layers;
mod markdown;
mod task;

pub use chart::Chart;
pub use form::{Dialog, action, modal, opener, options, route};
pub use markdown::{is_web_address, markdown};
use maud::{Markup, html};
use serde_json::Value;
pub use task::{chips, named_status, priority, status, task_link, task_path, who};
use url::form_urlencoded;

use crate::Timestamp;

/// A symbol of `assets/icons.svg`.
pub fn icon(name: &str) -> Markup {
    html! { svg.icon aria-hidden="true" { use href={ "#i-" (name) } {} } }
}

/// `in_progress` as `In progress`.
pub fn label(word: &str) -> String {
    let mut letters = word.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `assets/js/time.js` rewrites the date as a distance from now.
pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.to_datetime().date_naive()) } }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{seconds:.0} s"),
        ..5400.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}

/// A total with its thousands apart, and a plus if counting stopped there.
pub fn count(total: u64, capped: Option<bool>) -> String {
    match total {
        _ if capped.is_some() => format!("{}+", count(total, None)),
        ..1000 => total.to_string(),
        _ => format!("{},{:03}", count(total / 1000, None), total % 1000),
    }
}

pub fn avatar(name: &str) -> Markup {
    html! { span.avatar role="img" title=(name) aria-label=(name) { (crate::text::head(name, 1)) } }
}

/// Text is read as Markdown, and any other value is shown as JSON.
pub fn value(value: &Value) -> Markup {
    value.as_str().map_or_else(|| html! { pre { (format!("{value:#}")) } }, markdown)
}

pub fn snippet(text: &str) -> Markup {
    html! { .snippet { pre { (text) } button type="button" data-copy { "Copy" } } }
}

pub fn empty(symbol: &str, title: &str, advice: Markup) -> Markup {
    html! { .empty { (icon(symbol)) h2 { (title) } p { (advice) } } }
}

/// A titled part of a page. `beside` follows the title: a count, or a button.
pub fn section(title: &str, beside: Markup, content: Markup) -> Markup {
    html! {
        section.section id=(title.to_lowercase().replace(' ', "-")) {
            header { h2 { (title) } (beside) }
            (content)
        }
    }
}

/// `path` with those of the parameters that have a value.
pub fn link<'a>(path: &str, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let given = parameters.into_iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}
