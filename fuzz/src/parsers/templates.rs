//! A task type's template.

use serde_json::Value;
use taskyard_core::task_types::template::{self, Variables};

use crate::Parser;

pub const PARSER: Parser = Parser { seeds, check };

fn seeds() -> Vec<String> {
    ["Scan {{target}} to {{ max-depth }}", "{{{é}}} ${{ secrets.KEY }} {x} {{"].map(String::from).into()
}

fn check(input: &str) {
    let render = |value: fn(&str) -> Value| {
        let variables: Variables =
            template::names(input).iter().map(|name| (name.clone(), value(name))).collect();
        template::instructions(Some(input), None, Some(&variables)).unwrap().unwrap_or_default()
    };
    assert_eq!(template::instructions(Some(input), None, None).unwrap().unwrap_or_default(), input);

    // Every placeholder is filled, and a value that looks like one arrives as it is.
    assert_eq!(template::names(&render(|_| ".".into())), [""; 0]);
    assert_eq!(render(|name| format!("{{{{{name}}}}}").into()).replace(' ', ""), input.replace(' ', ""));
}
