//! Rules that hold for every tool at every URL, since one bad schema hides them all.

use std::collections::BTreeSet;

use super::wire::*;
use crate::queue::steps::*;

fn check_schema(place: &str, schema: &Value) {
    let node = schema.as_object().unwrap_or_else(|| panic!("{place} is a boolean schema"));
    for keyword in node.keys() {
        let is_risky = ["$ref", "$defs", "anyOf", "oneOf", "allOf"].contains(&keyword.as_str());
        assert!(!is_risky && !keyword.starts_with("x-"), "{place} has {keyword}");
    }
    assert!(!schema["type"].is_array(), "{place} has a list of types");
    assert!(schema["type"] == "string" || !node.contains_key("format"), "{place} has a numeric format");
    assert!(schema["type"] != "array" || node.contains_key("items"), "{place} has no items");
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(
            schema["properties"].get(text(name)).is_some(),
            "{place} requires {name}, which it does not list"
        );
    }
    let properties = schema["properties"].as_object().into_iter().flatten();
    let nested =
        node.iter().filter(|(keyword, _)| ["items", "additionalProperties"].contains(&keyword.as_str()));
    for (name, child) in properties.chain(nested) {
        check_schema(&format!("{place}.{name}"), child);
    }
}

async fn every_list() -> Vec<(&'static str, Value)> {
    let list = async |path| (path, tools(&Server::shared().admin().at(path)).await);
    futures::future::join_all(TOOLSETS.map(list)).await
}

#[tokio::test]
async fn schemas_keep_to_the_subset_that_every_client_accepts() {
    for (path, tools) in every_list().await {
        for tool in items(&tools) {
            assert_eq!(tool["inputSchema"]["type"], "object");
            for schema in ["inputSchema", "outputSchema"].iter().filter_map(|key| tool.get(key)) {
                check_schema(&format!("{path} {}", tool["name"]), schema);
            }
        }
    }
}

#[tokio::test]
async fn names_schemas_and_descriptions_keep_to_their_sizes() {
    for (path, tools) in every_list().await {
        for tool in items(&tools) {
            let name = text(&tool["name"]);
            assert!(
                name.len() <= 30 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'),
                "{name}"
            );
            assert!(tool["inputSchema"].to_string().len() <= 4000, "{path} {name}");
            assert!((1..=2048).contains(&text(&tool["description"]).len()), "{path} {name}");
        }
        assert_eq!(
            BTreeSet::from_iter(each(&tools, "name")).len(),
            items(&tools).len(),
            "{path} repeats a name"
        );
    }
}

#[tokio::test]
async fn every_list_starts_with_a_read_only_tool() {
    for (path, tools) in every_list().await {
        assert_eq!(tools[0]["annotations"]["readOnlyHint"], true, "{path}");
    }
}

#[tokio::test]
async fn tools_that_remove_or_overwrite_say_so() {
    for tool in items(&tools(&Server::shared().admin()).await) {
        let (name, hints) = (text(&tool["name"]), &tool["annotations"]);
        assert!(hints["readOnlyHint"] == true || hints["destructiveHint"].is_boolean(), "{name} has no hint");
        match name.split('_').next().unwrap() {
            "delete" | "remove" | "revoke" | "update" | "set" | "bulk" => {
                assert_eq!(hints["destructiveHint"], true, "{name}")
            }
            "create" | "add" => assert_eq!(hints["destructiveHint"], false, "{name}"),
            _ => {}
        }
    }
}

#[tokio::test]
async fn tools_that_say_they_only_read_change_nothing() {
    let (server, project) = on_a_clock(json!({})).await;
    let task = project.add("Untouched").await;
    for tool in
        items(&tools(&project).await).iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true)
    {
        let takes_task = tool["inputSchema"]["properties"].get("taskId").is_some();
        server.database.take_batches();
        _ = project
            .call(text(&tool["name"]), if takes_task { json!({ "taskId": task }) } else { json!({}) })
            .await;
        let batches = server.database.take_batches();
        assert!(
            batches.iter().all(|batch| batch.mode == taskyard_core::db::Mode::Read),
            "{} wrote",
            tool["name"]
        );
    }
}
