//! `docs/tools.md`, written from the catalog and from what the server lists.

use taskyard_core::catalog::{AREAS, Entry, schema};

use super::wire::*;
use crate::queue::steps::*;

const INTRODUCTION: &str = "# Tool reference

This page is generated: `UPDATE_DOCS=1 cargo test -p taskyard-tests --test suite reference` rewrites it.

`/mcp/all` lists every tool. Another URL narrows only the list: the caller's role decides what may be called.
`/mcp` and `/mcp/worker` leave rarely used arguments out of their schemas, and still accept them.
";

const RESOURCES: &str = "
## Resources

A query string adds the arguments of the tool that reads the same. `taskflow://` works too.

| URI | Holds |
|---|---|
";

#[tokio::test]
async fn the_tool_reference_is_up_to_date() {
    let (page, path) = (page(&Server::shared().admin()).await, root().join("docs/tools.md"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap();
    let difference = page.lines().zip(saved.lines()).find(|(fresh, saved)| fresh != saved);
    assert!(
        page == saved,
        "docs/tools.md is stale; run this test with UPDATE_DOCS=1. It differs at {difference:?}"
    );
}

async fn page(admin: &Client) -> String {
    let mut page = format!("{INTRODUCTION}\n| URL | Tools |\n|---|---|\n");
    for path in TOOLSETS.into_iter().filter(|path| *path != "/mcp/all") {
        page += &format!("| `{path}` | {} |\n", each(&tools(&admin.at(path)).await, "name").join(", "));
    }
    for (area, entries) in AREAS.iter().filter(|(_, entries)| !entries.is_empty()) {
        page += &format!("\n## {area}\n");
        page.extend(entries.iter().map(section));
    }
    page += RESOURCES;
    for (method, list, uri) in [
        ("resources/list", "resources", "uri"),
        ("resources/templates/list", "resourceTemplates", "uriTemplate"),
    ] {
        for resource in items(&admin.rpc(method, json!({})).await["result"][list]) {
            page += &format!("| `{}` | {} |\n", text(&resource[uri]), cell(&resource["description"]));
        }
    }
    page
}

fn section(entry: &Entry) -> String {
    let (spec, (method, path)) = (&entry.spec, &entry.spec.route);
    let rows = rows("", &schema::published(entry.input_schema(), false).into());
    let table =
        if rows.is_empty() { rows } else { format!("\n| Argument | Type | Notes |\n|---|---|---|\n{rows}") };
    format!(
        "\n### {}\n\n{}\n\nLeast role: `{}`. REST: `{method} /api{path}`.\n{table}",
        spec.name,
        entry.description(),
        spec.role
    )
}

fn rows(prefix: &str, object: &Value) -> String {
    let row = |(name, property): (&String, &Value)| {
        let is_required = object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let required = if is_required { ", required" } else { "" };
        let nested = rows(&format!("{prefix}{name}."), property)
            + &rows(&format!("{prefix}{name}[]."), &property["items"]);
        format!(
            "| `{prefix}{name}` | {}{required} | {} |\n{nested}",
            kind(property),
            cell(&property["description"])
        )
    };
    object["properties"].as_object().into_iter().flatten().map(row).collect()
}

fn kind(schema: &Value) -> String {
    if let Some(words) = schema["enum"].as_array() {
        return words.iter().map(|word| format!("`{}`", text(word))).collect::<Vec<_>>().join(" / ");
    }
    match (
        schema["type"].as_str(),
        schema.get("maximum").or(schema.get("maxItems")).or(schema.get("maxLength")),
    ) {
        (Some("array"), Some(most)) => format!("list (at most {most}) of {}", kind(&schema["items"])),
        (Some("array"), None) => format!("list of {}", kind(&schema["items"])),
        (Some("string"), _) if schema["format"] == "date-time" => "time".into(),
        (Some("string"), Some(most)) => format!("text (at most {most} characters)"),
        (Some("string"), None) => "text".into(),
        (Some(number), Some(most)) => format!("{number}, {} to {most}", schema["minimum"]),
        (Some(other), None) => other.into(),
        (None, _) => "any JSON".into(),
    }
}

fn cell(words: &Value) -> String {
    words.as_str().unwrap_or_default().replace('|', "\\|")
}
