//! Calls made up from the catalog's schemas, each written as `operation {arguments}`.

use serde_json::{Map, Value, json};
use taskyard_core::catalog;

/// The number and the text that stand for any. As a task's key, the plain one names the project's first.
type Filler = (i64, &'static str);
const PLAIN: Filler = (1, "1");
const AWKWARD: [Filler; 4] = [
    (i64::MAX, "9223372036854775807"),
    (i64::MIN, "-1.-9223372036854775808"),
    (u32::MAX as i64, " "),
    (0, "é\"'%*/{{"),
];

/// For each argument of each operation, calls with it and the required ones.
pub fn calls() -> Vec<String> {
    let mut calls = Vec::new();
    for entry in catalog::entries() {
        let schema = entry.input_schema();
        let fields = schema["properties"].as_object().unwrap();
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let plain: Map<_, _> =
            required.map(|name| (name.to_owned(), example(&fields[name], PLAIN))).collect();
        for (name, field) in fields {
            for filler in [PLAIN].into_iter().chain(AWKWARD) {
                let mut arguments = Value::Object(plain.clone());
                arguments[name] = example(field, filler);
                calls.push(format!("{} {arguments}", entry.spec.name));
            }
        }
    }
    calls
}

fn example(schema: &Value, filler @ (number, text): Filler) -> Value {
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (_, Some(fields)) => fields.iter().map(|(name, field)| (name, example(field, filler))).collect(),
        (Some("object"), _) => json!({ text: example(&schema["additionalProperties"], filler) }),
        (Some("array"), _) => json!([example(&schema["items"], filler)]),
        (Some("integer" | "number"), _) => json!(number.min(schema["maximum"].as_i64().unwrap_or(number))),
        (Some("boolean"), _) => json!(true),
        _ if schema["format"] == "date-time" => json!("2027-01-31T09:00:00Z"),
        _ => schema["enum"].get(0).cloned().unwrap_or_else(|| json!(text)),
    }
}
