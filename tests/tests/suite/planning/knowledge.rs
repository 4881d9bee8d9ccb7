//! Project rules and research, which agents fill in and later calls extend.

use crate::queue::steps::*;

#[tokio::test]
async fn rules_are_stored_whole_extended_and_reach_every_brief() {
    let shrimp = Project::new().await.at("/mcp/shrimp");
    let mut rules = json!({
        "coding_standards": {
            "style_guide": "rustfmt",
            "linting_rules": { "unwrap": false },
            "formatting": { "width": 110 },
        },
        "file_structure": { "src_layout": ["src", "tests"], "naming_conventions": { "files": "snake_case" } },
        "dependencies": { "allowed": ["serde"], "restricted": ["openssl"], "versions": { "serde": "1" } },
        "testing": { "framework": "cargo test", "coverage_threshold": 80.5, "test_patterns": ["tests/**"] },
    });
    assert_eq!(shrimp.ok("init_project_rules", json!({ "rules": rules })).await["rules"], rules);

    shrimp
        .ok("init_project_rules", json!({ "rules": { "dependencies": { "allowed": ["serde", "axum"] } } }))
        .await;
    rules["dependencies"]["allowed"] = json!(["serde", "axum"]);
    assert_eq!(shrimp.ok("plan_task", json!({ "content": "Goal\n- Step" })).await["rules"], rules);
    assert_eq!(shrimp.claim().await["rules"], rules);
}

#[tokio::test]
async fn research_is_stored_whole_extended_found_and_linked_to_a_brief() {
    let shrimp = Project::new().await.at("/mcp/shrimp");
    let finding = json!({
        "summary": "Redis is quick",
        "details": ["In memory"],
        "pros": ["Simple"],
        "cons": ["Eviction"],
    });
    let advice =
        json!({ "primary": "Use Redis", "alternatives": ["Memcached"], "rationale": "We run it already" });
    let resource = json!({ "title": "Manual", "url": "https://example.com/manual", "relevance": 0.9 });
    shrimp
        .ok(
            "research_mode",
            json!({
                "topic": "Caches",
                "findings": [finding],
                "recommendations": advice,
                "resources": [resource],
            }),
        )
        .await;
    let task = shrimp.add("Add a cache").await;
    let extended = shrimp
        .ok("research_mode", json!({ "topic": "caches", "findings": ["Keys need a prefix"], "taskId": task }))
        .await;
    assert_has(
        &extended,
        json!({
            "findings": [finding, { "summary": "Keys need a prefix" }],
            "recommendations": [advice],
            "resources": [resource],
        }),
    );
    assert!(millis(&extended["timestamp"]) > 0);

    for (query, topics) in [("eviction", vec!["Caches"]), ("prefix", vec!["Caches"]), ("kafka", vec![])] {
        assert_eq!(
            each(&shrimp.ok("list_research", json!({ "query": query })).await["research"], "topic"),
            topics
        );
    }
    assert_says(&shrimp.claim().await["fromOthers"], "Use Redis");
}

#[tokio::test]
async fn agents_that_extend_at_once_lose_nothing() {
    let project = Project::new().await;
    let contribute = async |n| {
        project.ok("research_mode", json!({ "topic": "Shared", "findings": [format!("Finding {n}")] })).await;
        project.ok("init_project_rules", json!({ "rules": { "notes": [format!("Rule {n}")] } })).await;
    };
    futures::future::join_all((0..6).map(contribute)).await;
    assert_eq!(items(&project.ok("research_mode", json!({ "topic": "Shared" })).await["findings"]).len(), 6);
    assert_eq!(items(&project.ok("init_project_rules", json!({})).await["rules"]["notes"]).len(), 6);
}
