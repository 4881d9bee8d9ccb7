//! Input schemas in the plain subset of JSON Schema that every MCP client accepts.
//!
//! A field can carry marks of our own, through `#[schemars(extend(…))]`:
//! - `"x-aliases" = ["other"]`: names under which the argument is accepted too.
//! - `"x-rare" = true`: accepted everywhere, but left out of the tool lists that have a token budget.
//! - `"x-spread" = true`: an object whose fields count as if they were given beside it.
//! - `"x-shorthand" = "field"`, on a struct: a bare string stands for an object with that one field.
//! - `"x-verbatim" = true`: JSON that the server wrote itself, which may exceed the limit on one value.
//! - `"x-unlisted" = true`, on a struct: its fields are checked, but are too many to show to any client.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Effect;

pub const ALIASES: &str = "x-aliases";
pub const RARE: &str = "x-rare";
pub const SPREAD: &str = "x-spread";
pub const SHORTHAND: &str = "x-shorthand";
pub const VERBATIM: &str = "x-verbatim";
/// On an enum: the other words that it takes.
pub const SPELLINGS: &str = "x-spellings";
const UNLISTED: &str = "x-unlisted";
pub const REQUEST_ID: &str = "requestId";

pub(super) fn for_input(generate: fn(&mut SchemaGenerator) -> Schema, effect: Effect) -> Value {
    let mut generator =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generate(&mut generator).to_value();
    if schema.get("properties").is_none() {
        schema["properties"] = json!({});
    }
    if effect == Effect::Create {
        schema["properties"][REQUEST_ID] =
            json!({ "type": "string", "maxLength": 200, "description": "Makes a retry safe" });
    }
    visit(&mut schema, &mut simplify);
    schema
}

/// A transform that lists these arguments of a shared input type, although that type marks them rare.
pub fn common(names: &'static [&'static str]) -> impl FnMut(&mut Schema) {
    move |schema| {
        for name in names {
            if let Some(Value::Object(property)) = schema.pointer_mut(&format!("/properties/{name}")) {
                property.shift_remove(RARE);
            }
        }
    }
}

/// A transform that adds objects whose fields count as arguments.
pub fn spread(names: &'static [&'static str]) -> impl FnMut(&mut Schema) {
    move |schema| {
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        let property = json!({ "type": "object", "description": "Any of the other arguments", SPREAD: true, RARE: true });
        properties.extend(names.iter().map(|name| ((*name).to_owned(), property.clone())));
    }
}

/// A transform that makes all the fields of this object, or list of objects, rare. Its description must then name them.
pub fn opaque(name: &'static str) -> impl FnMut(&mut Schema) {
    move |schema| {
        for path in ["properties", "items/properties"] {
            let fields =
                schema.pointer_mut(&format!("/properties/{name}/{path}")).and_then(Value::as_object_mut);
            fields.into_iter().flat_map(Map::values_mut).for_each(|field| field[RARE] = true.into());
        }
    }
}

/// The schema as clients are shown it: without our marks, and if `brief`, without rare arguments or sizes.
pub fn published(schema: &Value, brief: bool) -> Map<String, Value> {
    let mut schema = schema.clone();
    visit(&mut schema, &mut |node| {
        if node.contains_key(UNLISTED) {
            node.retain(|key, _| ["type", "description"].contains(&key.as_str()));
        }
        if let Some(Value::Object(properties)) = node.get_mut("properties") {
            properties.retain(|_, property| !(brief && property.get(RARE).is_some()));
        }
        if node.get("properties").is_some_and(|properties| *properties == json!({}))
            && !node.contains_key("description")
        {
            node.shift_remove("required");
        }
        let sizes = ["minLength", "maxLength", "minItems", "maxItems", "format"];
        node.retain(|key, _| !(key.starts_with("x-") || brief && sizes.contains(&key.as_str())));
    });
    let Value::Object(mut root) = schema else { return Map::new() };
    root.shift_remove("description");
    root
}

fn visit(schema: &mut Value, change: &mut impl FnMut(&mut Map<String, Value>)) {
    if schema.is_boolean() {
        *schema = json!({});
    }
    let Some(node) = schema.as_object_mut() else { return };
    change(node);
    for (keyword, child) in node {
        match (keyword.as_str(), child) {
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|child| visit(child, change))
            }
            ("items" | "additionalProperties", child) => visit(child, change),
            _ => {}
        }
    }
}

/// Optional means "may be left out", so null needs no mention; the dispatcher reads it as absent.
fn simplify(node: &mut Map<String, Value>) {
    if let Some(Value::Array(types)) = node.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        node.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::String(description)) = node.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    node.retain(|keyword, value| match keyword.as_str() {
        "title" => false,
        "format" => value == "date-time",
        "additionalProperties" => value.is_object(),
        "default" => ![json!(null), json!(false), json!([]), json!({}), json!("")].contains(value),
        _ => true,
    });
}
