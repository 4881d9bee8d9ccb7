//! The OpenAPI 3.1 document, derived from the catalog.

use std::sync::LazyLock;

use axum::response::IntoResponse;
use http::{Method, header};
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{IDEMPOTENCY_KEY, path, success};
use crate::ErrorBody;
use crate::catalog::schema::{REQUEST_ID, published};
use crate::catalog::{AREAS, Entry};

pub(super) async fn serve() -> impl IntoResponse {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| document().to_string());
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}

fn document() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut schemas = settings.with(|to| to.definitions_path = "/components/schemas".into()).into_generator();
    let mut paths = json!({});
    for (area, entries) in AREAS {
        for entry in *entries {
            let method = entry.spec.route.0.as_str().to_ascii_lowercase();
            paths[path(&entry.spec)][method] = operation(area, entry, &mut schemas);
        }
    }
    let failure = content(schemas.subschema_for::<ErrorBody>().to_value());
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Taskyard",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Every Taskyard operation. In a path, write a task's ref as `platform%2F3`.",
        },
        "security": [{ "key": [] }],
        "tags": AREAS.iter().map(|(area, _)| json!({ "name": area })).collect::<Value>(),
        "paths": paths,
        "components": {
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer", "description": "A key or an OAuth token" },
            },
            "responses": { "Failure": { "description": "The message names the cause", "content": failure } },
            "schemas": schemas.take_definitions(true),
        },
    })
}

fn operation(area: &str, entry: &Entry, schemas: &mut SchemaGenerator) -> Value {
    let spec = &entry.spec;
    let failure = json!({ "$ref": "#/components/responses/Failure" });
    let answer = content((entry.output_schema)(schemas).to_value());
    let mut operation = json!({
        "operationId": spec.name,
        "tags": [area],
        "summary": spec.name,
        "description": format!("{} Needs the `{}` role.", entry.description(), spec.role),
        "responses": {
            success(spec).as_str(): { "description": "Success", "content": answer },
            "4XX": failure,
            "5XX": failure,
        },
    });
    describe_input(entry, &mut operation);
    operation
}

/// Puts each argument where it travels: the path, a header, and else the query or the body.
fn describe_input(entry: &Entry, operation: &mut Value) {
    let (method, route) = &entry.spec.route;
    let mut input = Value::Object(published(entry.input_schema(), false));
    let required = input["required"].take();
    let properties = input["properties"].take();
    let (mut parameters, mut fields, mut required_fields) = (Vec::new(), Map::new(), Vec::new());
    for (name, schema) in properties.as_object().into_iter().flatten() {
        let needed = required.as_array().is_some_and(|names| names.iter().any(|needed| needed == name));
        if route.contains(&format!("{{{name}}}")) {
            parameters.push(parameter(name, "path", true, schema));
        } else if name == REQUEST_ID {
            parameters.push(parameter(IDEMPOTENCY_KEY, "header", false, schema));
        } else if [Method::GET, Method::DELETE].contains(method) {
            parameters.push(parameter(name, "query", needed, schema));
        } else {
            fields.insert(name.clone(), schema.clone());
            required_fields.extend(needed.then_some(name));
        }
    }
    operation["parameters"] = parameters.into();
    if !fields.is_empty() {
        let body = content(json!({ "type": "object", "properties": fields, "required": required_fields }));
        operation["requestBody"] = json!({ "required": !required_fields.is_empty(), "content": body });
    }
}

fn parameter(name: &str, place: &str, required: bool, schema: &Value) -> Value {
    let mut parameter = json!({ "name": name, "in": place, "required": required });
    if let Some(description) = schema.get("description") {
        parameter["description"] = description.clone();
    }
    if schema["type"] == "object" {
        parameter["content"] = content(schema.clone());
    } else {
        parameter["schema"] = schema.clone();
    }
    parameter
}

fn content(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}
