//! Turns arguments as clients really send them into what the schema declares, or says what is wrong.

use serde_json::{Map, Value};

use super::schema::{ALIASES, SHORTHAND, SPELLINGS, SPREAD, VERBATIM};
use crate::macros::not_one_of;
use crate::{Code, Error, Result, Timestamp, limits, text};

const TAG_LISTS: [&str; 3] = ["tags", "addTags", "removeTags"];

/// A URL's query as arguments. A name that is repeated makes a list.
pub fn query_arguments(query: &str) -> Map<String, Value> {
    let mut arguments = Map::new();
    for (name, text) in url::form_urlencoded::parse(query.as_bytes()) {
        match arguments.entry(name).or_insert(Value::Null) {
            slot @ Value::Null => *slot = text.into(),
            Value::Array(items) => items.push(text.into()),
            slot => *slot = vec![slot.take(), text.into()].into(),
        }
    }
    arguments
}

/// Coerces an object's fields in place. An empty optional field counts as absent.
pub fn fields(schema: &Value, given: &mut Map<String, Value>) -> Result<()> {
    let Some(properties) = schema.get("properties").and_then(Value::as_object) else {
        return own_data(schema, given);
    };
    let mut pending: Vec<_> = std::mem::take(given).into_iter().rev().collect();
    while let Some((spelling, mut value)) = pending.pop() {
        let (name, property) = find(properties, &spelling)?;
        let is_absent = |value: &Value| {
            value.is_null() || is_empty(property, value) && !required(schema).any(|needed| needed == name)
        };
        if TAG_LISTS.contains(&name.as_str()) {
            split_at_commas(&mut value);
        }
        if !is_absent(&value) {
            coerce(property, &mut value).map_err(|error| error.within(name))?;
        }
        if is_absent(&value) {
            continue;
        }
        if let (Some(_), Value::Object(inner)) = (property.get(SPREAD), &mut value) {
            pending.extend(std::mem::take(inner).into_iter().rev());
            continue;
        }
        if given.get(name).is_some_and(|earlier| *earlier != value) {
            return Err(Error::invalid(format!(
                "{name} is given twice, under different names. Give it once."
            )));
        }
        given.insert(name.clone(), value);
    }
    match required(schema).find(|name| !given.contains_key(*name)) {
        Some(name) => Err(Error::invalid(format!("{name} is required."))),
        None => Ok(()),
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// Finds a property by its name, by an alias, or by either in another letter case or with underscores.
fn find<'a>(properties: &'a Map<String, Value>, spelling: &str) -> Result<(&'a String, &'a Value)> {
    let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
    let loosely = || {
        let wanted = plain(spelling);
        properties.iter().find(|(name, property)| {
            let aliases = property[ALIASES].as_array().into_iter().flatten().filter_map(Value::as_str);
            aliases.chain([name.as_str()]).any(|candidate| plain(candidate) == wanted)
        })
    };
    properties.get_key_value(spelling).or_else(loosely).ok_or_else(|| {
        let valid = if properties.is_empty() { "none".to_owned() } else { text::list(properties.keys()) };
        Error::invalid(format!(
            "Unknown argument {:?}. Valid arguments: {valid}.",
            text::excerpt(spelling, 60)
        ))
    })
}

/// A field with no declared type holds the user's own JSON, where only null is nothing.
fn is_empty(property: &Value, value: &Value) -> bool {
    property.get("type").is_some() && (value == "" || value.as_array().is_some_and(Vec::is_empty))
}

fn coerce(schema: &Value, value: &mut Value) -> Result<()> {
    if schema.get(VERBATIM).is_some() {
        return Ok(());
    }
    let Some(declared) = schema.get("type").and_then(Value::as_str) else { return within_limits(value) };
    if let Some(converted) = convert(declared, value) {
        *value = converted;
    }
    if let (Value::String(_), Some(field)) = (&value, schema.get(SHORTHAND).and_then(Value::as_str)) {
        *value = Map::from_iter([(field.to_owned(), value.take())]).into();
    }
    match (declared, value) {
        ("string", Value::String(text)) => string(schema, text),
        ("boolean", Value::Bool(_)) => Ok(()),
        ("integer", Value::Number(number)) if !number.is_f64() => {
            range(schema, number.as_f64(), ["minimum", "maximum"], "")
        }
        ("number", Value::Number(number)) => range(schema, number.as_f64(), ["minimum", "maximum"], ""),
        ("object", Value::Object(object)) => fields(schema, object),
        ("array", Value::Array(items)) => {
            range(schema, Some(items.len() as f64), ["minItems", "maxItems"], " items")?;
            (items.iter_mut().enumerate()).try_for_each(|(index, item)| {
                coerce(&schema["items"], item).map_err(|error| error.within(format!("item {index}")))
            })
        }
        (_, other) => Err(Error::invalid(format!(
            "expected {declared}, got {}.",
            text::excerpt(&other.to_string(), 60)
        ))),
    }
}

/// A tag holds no comma, so that `a,b` is two tags through every interface.
fn split_at_commas(tags: &mut Value) {
    let parts = |tag: Value| match tag.as_str() {
        Some(text) => {
            text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(Value::from).collect()
        }
        None => vec![tag],
    };
    *tags = match convert("array", tags).unwrap_or_else(|| tags.take()) {
        Value::Array(items) => items.into_iter().flat_map(parts).collect(),
        other => other,
    };
}

fn convert(declared: &str, value: &Value) -> Option<Value> {
    match (declared, value) {
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        ("integer", Value::Number(number)) if number.is_f64() => number
            .as_f64()
            .filter(|real| real.fract() == 0.0 && real.abs() < 9e15)
            .map(|whole| (whole as i64).into()),
        ("boolean", Value::String(text)) => {
            text.trim().to_ascii_lowercase().parse::<bool>().ok().map(Value::Bool)
        }
        ("integer" | "number" | "object", Value::String(text)) => {
            let parsed: Value =
                serde_json::from_str(text).ok().filter(|parsed: &Value| !parsed.is_string())?;
            convert(declared, &parsed).or(Some(parsed))
        }
        // A lone item stands for a list of one.
        ("array", Value::String(text)) => serde_json::from_str(text)
            .ok()
            .filter(Value::is_array)
            .or_else(|| Some(vec![value.clone()].into())),
        ("array", Value::Number(_) | Value::Object(_)) => Some(vec![value.clone()].into()),
        _ => None,
    }
}

fn string(schema: &Value, text: &str) -> Result<()> {
    if text.len() > limits::TEXT_BYTES {
        return Err(too_large(text.len()));
    }
    // SQLite's text functions stop at one, which would silently cut the rest off.
    if text.contains('\0') {
        return Err(Error::invalid("text may not hold a NUL character."));
    }
    // Serde checks both again, but inside a flattened struct it cannot say which argument was wrong.
    if schema.get("format").is_some_and(|format| format == "date-time") {
        text.parse::<Timestamp>().map_err(|cause| Error::invalid(format!("{cause}.")))?;
    }
    let words = |keyword| {
        schema.get(keyword).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    };
    if schema.get(SPELLINGS).is_some()
        && !words("enum").chain(words(SPELLINGS)).any(|word| word.eq_ignore_ascii_case(text.trim()))
    {
        return Err(Error::invalid(format!("{}.", not_one_of(text, &words("enum").collect::<Vec<_>>()))));
    }
    range(schema, Some(text.chars().count() as f64), ["minLength", "maxLength"], " characters")
}

fn range(schema: &Value, actual: Option<f64>, keywords: [&str; 2], unit: &str) -> Result<()> {
    let actual = actual.unwrap_or_default();
    let wanted = match keywords.map(|keyword| schema.get(keyword).and_then(Value::as_f64)) {
        [Some(least), Some(most)] if actual < least || actual > most => format!("{least} to {most}"),
        [Some(least), None] if actual < least => format!("at least {least}"),
        [None, Some(most)] if actual > most => format!("at most {most}"),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("expected {wanted}{unit}, got {actual}.")))
}

/// A map whose keys the user chooses. Its values stay as given unless the schema declares their type.
fn own_data(schema: &Value, given: &mut Map<String, Value>) -> Result<()> {
    for (key, value) in given.iter_mut() {
        coerce(&schema["additionalProperties"], value)
            .map_err(|error| error.within(text::excerpt(key, 60)))?;
    }
    bounded_size(given)
}

fn within_limits(value: &Value) -> Result<()> {
    if deeper_than(value, limits::JSON_DEPTH) {
        return Err(Code::TooLarge.because(format!("JSON may nest at most {} levels.", limits::JSON_DEPTH)));
    }
    match value {
        Value::String(text) if text.len() <= limits::TEXT_BYTES => Ok(()),
        _ => bounded_size(value),
    }
}

fn bounded_size(json: &impl serde::Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(json)?.len();
    if bytes > limits::TEXT_BYTES { Err(too_large(bytes)) } else { Ok(()) }
}

fn deeper_than(value: &Value, levels: usize) -> bool {
    let too_deep = |child| deeper_than(child, levels - 1);
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(too_deep),
        Value::Object(fields) => levels == 0 || fields.values().any(too_deep),
        _ => false,
    }
}

fn too_large(bytes: usize) -> Error {
    let limit = limits::TEXT_BYTES / 1024;
    Code::TooLarge.because(format!(
        "{bytes} bytes is over the limit of {limit} KiB. Store it elsewhere and link to it."
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn coerced(arguments: Value) -> Result<Value> {
        let schema = json!({ "properties": {
            "count": { "type": "integer" }, "urgent": { "type": "boolean" }, "result": {},
            "tags": { "type": "array", "items": { "type": "string" } }, "variables": { "type": "object" },
        }});
        let mut given = serde_json::from_value(arguments).unwrap();
        fields(&schema, &mut given).map(|()| given.into())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn stringified_arguments_mean_what_typed_ones_do(count: i32, urgent: bool, tags: Vec<char>) {
            let typed = json!({ "count": count, "urgent": urgent, "tags": tags, "variables": { "n": count } });
            let stringified = typed.as_object().unwrap().iter().map(|(name, value)| (name, value.to_string())).collect();
            prop_assert_eq!(coerced(stringified).ok(), coerced(typed).ok());
        }

        #[test]
        fn own_data_stays_as_given(text: String) {
            let arguments = json!({ "result": text, "variables": { "empty": "", "none": null, "n": "1", "text": text } });
            prop_assert_eq!(coerced(arguments.clone()).unwrap(), arguments);
        }
    }
}
