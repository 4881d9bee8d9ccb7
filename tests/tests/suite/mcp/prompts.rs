//! Prompts and server instructions.

use super::wire::*;
use crate::queue::steps::*;

async fn instructions(client: &Client) -> Value {
    client.rpc("initialize", json!({ "protocolVersion": "2025-11-25" })).await["result"]["instructions"]
        .take()
}

#[tokio::test]
async fn each_prompt_names_its_tool_and_carries_its_subject() {
    let admin = Server::shared().admin();
    let listed = admin.rpc("prompts/list", json!({})).await;
    assert_eq!(each(&listed["result"]["prompts"], "name"), ["plan", "work", "review", "research"]);
    let cases = [
        ("plan", json!({ "goal": "Ship it" }), ["plan_task", "Ship it"]),
        ("work", json!({ "project": "platform" }), ["get_next_task", "platform"]),
        ("review", json!({}), ["verify_task", "evidence"]),
        ("research", json!({ "topic": "Caches" }), ["research_mode", "Caches"]),
    ];
    for (name, arguments, expected) in cases {
        let prompt = admin.rpc("prompts/get", json!({ "name": name, "arguments": arguments })).await;
        expected.iter().for_each(|words| assert_says(&prompt["result"]["messages"], words));
    }
    for name in ["plan", "dream"] {
        assert_eq!(admin.rpc("prompts/get", json!({ "name": name })).await["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn instructions_are_short_and_name_only_tools_that_their_url_lists() {
    let everything = each(&tools(&Server::shared().admin()).await, "name");
    for path in TOOLSETS {
        let client = Server::shared().admin().at(path);
        let (instructions, listed) = (instructions(&client).await, each(&tools(&client).await, "name"));
        assert!((1..=2048).contains(&text(&instructions).len()), "{path}");
        let words = text(&instructions).split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from);
        let unlisted: Vec<_> =
            words.filter(|word| everything.contains(word) && !listed.contains(word)).collect();
        assert!(unlisted.is_empty(), "{path} tells of {unlisted:?}");
    }
}

#[tokio::test]
async fn the_way_to_work_is_in_the_first_500_characters() {
    let instructions = instructions(&Server::shared().admin().at("/mcp")).await;
    let start: String = text(&instructions).chars().take(500).collect();
    assert!(start.contains("get_next_task") && start.contains("complete_task"), "{start}");
}

#[tokio::test]
async fn the_prompt_language_reaches_instructions_and_prompts() {
    let server = InProcess::start(&[("TASKYARD_PROMPT_LANGUAGE", "zh-TW")]).await;
    assert_says(&instructions(&server.admin()).await, "zh-TW");
    assert_says(&server.admin().rpc("prompts/get", json!({ "name": "work" })).await, "zh-TW");
}
