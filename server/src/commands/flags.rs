//! An operation's arguments as flags. Values travel as text: the server converts and checks them by type.

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;
use taskyard_core::catalog::Entry;
use taskyard_core::catalog::schema::SPREAD;

/// Lists whose items are sentences or paths, in which a comma separates nothing.
const WHOLE_ITEMS: &[&str] = &["criteria", "locks"];

pub(super) fn of(entry: &'static Entry, positional: &[&str]) -> impl Iterator<Item = Arg> {
    let required = entry.input_schema()["required"].as_array();
    let is_required =
        move |name: &str| required.is_some_and(|required| required.iter().any(|each| each == name));
    properties(entry).map(move |(name, schema)| {
        let arg = Arg::new(name).help(help(schema));
        let long = kebab_case(name);
        let brief = long.strip_suffix("-id").filter(|_| name != "requestId").unwrap_or(&long).to_owned();
        match positional.iter().position(|each| each == name) {
            Some(index) => {
                // One that comes before a required one cannot be left out.
                let arg = arg.required(positional[index..].iter().any(|later| is_required(later)));
                arg.index(index + 1).value_name(brief.to_uppercase())
            }
            None => {
                let arg =
                    arg.short((name == "projectId").then_some('p')).aliases((brief != long).then_some(long));
                taking(arg.long(brief).required(is_required(name)), name, schema)
            }
        }
    })
}

pub(super) fn arguments(entry: &'static Entry, matches: &ArgMatches) -> Value {
    let given = |(name, schema): (&String, &Value)| {
        let mut texts = matches.get_many::<String>(name)?.cloned();
        Some((name.clone(), if is_list(schema) { texts.collect() } else { Value::from(texts.next()) }))
    };
    properties(entry).filter_map(given).collect()
}

fn properties(entry: &'static Entry) -> impl Iterator<Item = (&'static String, &'static Value)> {
    let all = entry.input_schema()["properties"].as_object().into_iter().flatten();
    all.filter(|(_, schema)| schema.get(SPREAD).is_none())
}

fn taking(flag: Arg, name: &str, schema: &Value) -> Arg {
    match schema["type"].as_str() {
        Some("boolean") => {
            flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
        }
        _ if is_list(schema) => {
            let separator = (!WHOLE_ITEMS.contains(&name)).then_some(',');
            flag.action(ArgAction::Append).value_delimiter(separator).value_name("ITEM")
        }
        Some("object" | "array") => flag.value_name("JSON"),
        Some("integer" | "number") => flag.value_name("N"),
        _ => flag.value_name("TEXT"),
    }
}

fn is_list(schema: &Value) -> bool {
    schema["items"]["type"] == "string"
}

fn help(schema: &Value) -> String {
    let description = schema["description"].as_str().unwrap_or_default();
    let Some(choices) = schema["enum"].as_array().or(schema["items"]["enum"].as_array()) else {
        return description.to_owned();
    };
    let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
    format!("{description} [{}]", choices.join(", ")).trim_start().to_owned()
}

pub(super) fn kebab_case(name: &str) -> String {
    let letters =
        name.chars().flat_map(|each| [each.is_uppercase().then_some('-'), Some(each.to_ascii_lowercase())]);
    letters.flatten().collect()
}
