//! Arguments for any operation, made from its schema.

use taskyard_core::catalog::{Effect, Entry};
use taskyard_tests::*;

use super::world::World;

/// The required arguments, naming things in `world`.
pub fn plain(entry: &Entry, world: &World) -> Value {
    sample("", entry.input_schema(), world)
}

/// Calls that each name one thing in `hidden`, with the rest from there too or from `own`.
pub fn probes(entry: &Entry, own: &World, hidden: &World) -> Vec<Value> {
    let schema = entry.input_schema();
    let mut bases = vec![plain(entry, own), plain(entry, hidden)];
    for (name, property) in properties(schema) {
        if ["title", "description", "template", "projectId"].contains(&name.as_str()) {
            bases.iter_mut().for_each(|base| base[name] = sample(name, property, own));
        }
    }
    bases.insert(0, plain(entry, hidden));
    if entry.spec.effect != Effect::Read
        && schema["properties"]["status"]["enum"]
            .as_array()
            .is_some_and(|words| words.contains(&json!("all")))
    {
        bases.iter_mut().for_each(|base| base["status"] = json!("all"));
    }
    let mut probes: Vec<_> =
        bases.iter().flat_map(|base| variants(schema, base, hidden)).chain(bases.clone()).collect();
    let mut seen = std::collections::HashSet::new();
    probes.retain(|probe| seen.insert(probe.to_string()));
    probes
}

/// `base` with each reference in turn, at any depth, pointed at `world`.
fn variants(schema: &Value, base: &Value, world: &World) -> Vec<Value> {
    let mut found = Vec::new();
    for (name, property) in properties(schema) {
        let item = if property["type"] == "array" { &property["items"] } else { property };
        let values = match item["type"].as_str() {
            Some("object") => variants(item, &sample(name, item, world), world),
            _ => references(name, item, world),
        };
        found.extend(values.into_iter().map(|value| {
            let mut variant = base.clone();
            variant[name] = if property["type"] == "array" { json!([value]) } else { value };
            variant
        }));
    }
    found
}

fn references(name: &str, schema: &Value, world: &World) -> Vec<Value> {
    let fits = |value: &Value| match schema["type"].as_str() {
        Some("string") => true,
        Some("integer") => value.is_number(),
        Some("object") => value.is_object(),
        _ => false,
    };
    world.handles(name).into_iter().filter(|value| schema["enum"].is_null() && fits(value)).collect()
}

fn sample(name: &str, schema: &Value, world: &World) -> Value {
    if let Some(known) = references(name, schema, world).first().or(schema["enum"].get(0)) {
        return known.clone();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().cloned().unwrap_or_default();
            let wanted = properties(schema)
                .filter(|(key, _)| required.contains(&json!(key)) || (*key == "title" && !name.is_empty()));
            Value::Object(wanted.map(|(key, property)| (key.clone(), sample(key, property, world))).collect())
        }
        Some("array") => json!([sample(name, &schema["items"], world)]),
        Some("integer" | "number") => json!(schema["minimum"].as_u64().unwrap_or(0).max(1)),
        Some("boolean") => json!(true),
        _ => json!("sample".repeat(schema["minLength"].as_u64().unwrap_or(1).max(1) as usize)),
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}
