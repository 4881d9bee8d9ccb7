//! Each tool's file arrives with its tasks, statuses and links.

use taskyard_tests::*;

use super::{command, fixture, import, import_text, noted, outline, run, tasks};

async fn imported(name: &str) -> (Project, Value) {
    let project = Project::new().await;
    let report = import(&project, &fixture(name), &[]).await.unwrap();
    (project, report)
}

async fn first_comment(project: &Project, number: u32) -> Value {
    project.ok("list_comments", json!({ "taskId": format!("{}/{number}", project.name) })).await["comments"]
        [0]
    .take()
}

#[tokio::test]
async fn task_master_keeps_tags_subtasks_and_both_kinds_of_dependency() {
    let (project, report) = imported("task-master.json").await;
    assert_eq!(
        outline(&project).await,
        [
            "1 Pour the base: completed high",
            "2 Raise the walls: blocked medium, after 1",
            "3 Cut studs: queued medium, under 2",
            "4 Nail frames: blocked medium, under 2, after 3",
            "5 Add the roof: blocked medium, after 1",
            "6 Lay rafters: blocked medium, under 5, after 4",
            "7 Plant bulbs: waiting low",
            "8 Water bulbs: blocked medium, after 7",
        ]
    );
    let tasks = tasks(&project).await;
    assert_eq!(tasks[0]["instructions"], "Level it first.\n\n## Details\n\nMix 1:2:4.");
    assert_eq!(tasks[0]["criteria"], json!(["A marble stays put"]));
    assert_eq!([&tasks[2]["tags"], &tasks[7]["tags"]], [&json!(["master"]), &json!(["later"])]);
    assert_eq!(noted(&report, "complexity"), json!(["master/2"]));
    assert_eq!(noted(&report, "queued again"), json!(["master/2"]));
    assert_eq!(noted(&report, "not in the file"), json!(["master/3"]));
}

#[tokio::test]
async fn an_older_task_master_file_is_the_master_tag() {
    let (project, _) = imported("task-master.json").await;
    let older = json!({ "tasks": [{ "id": 1, "title": "Pour the base" }, { "id": 4, "title": "Paint", "dependencies": [1] }] });
    let report = import_text(&project, older.to_string(), &[]).await.unwrap();
    assert_eq!([&report["created"], &report["present"]], [1, 1]);
    assert_eq!(outline(&project).await[8], "9 Paint: queued medium, after 1");
}

#[tokio::test]
async fn shrimp_keeps_results_and_related_files() {
    let (project, _) = imported("shrimp.json").await;
    assert_eq!(
        outline(&project).await,
        [
            "1 Pour the base: completed medium",
            "2 Raise the walls: queued medium, after 1",
            "3 Add the roof: blocked medium, after 2",
        ]
    );
    let claim = project.ok("get_next_task", json!({})).await;
    assert!(claim.to_string().contains("Cured by Friday."), "{claim}");
    let files = project.ok("list_attachments", json!({ "taskId": claim["task"]["ref"] })).await;
    assert_eq!(files["attachments"][0]["reference"], "plans/walls.svg");
}

#[tokio::test]
async fn task_driver_brings_its_project_and_templates() {
    let admin = Server::shared().admin();
    let mut import = command(&admin, &["import"]);
    import.arg(fixture("task-driver.json"));
    assert!(run(import).await.unwrap().starts_with("Imported 3 tasks into fences."));

    let fences = admin.in_project("fences");
    let project = fences.ok("get_project", json!({})).await["project"].take();
    assert_eq!(project["instructions"], "Wear gloves.");
    assert_eq!(project["config"]["defaultLeaseDurationMinutes"], 2);
    let tasks = fences.ok("list_tasks", json!({ "fields": ["result", "error"] })).await["tasks"].take();
    assert_eq!([&tasks[0]["title"], &tasks[0]["result"]], ["paint: north", "Two coats."]);
    assert_eq!([&tasks[1]["status"], &tasks[1]["error"]], ["failed", "Rain"]);
    assert_eq!(fences.ok("get_next_task", json!({})).await["task"]["instructions"], "Paint the south fence.");
    let twin = fences.ok("create_task", json!({ "typeId": "paint", "variables": { "side": "north" } })).await;
    assert_eq!(twin["duplicate"], true);
}

#[tokio::test]
async fn beads_keeps_its_graph_and_leaves_out_what_is_no_task() {
    let (project, report) = imported("beads.jsonl").await;
    assert_eq!(
        outline(&project).await,
        [
            "1 Raise the walls: blocked high, after 3",
            "2 Cut studs: queued medium, under 1",
            "3 Pour the base: completed critical",
            "4 Add the roof: blocked none, after 1",
        ]
    );
    let walls = &tasks(&project).await[0];
    assert_eq!(
        [&walls["tags"], &walls["criteria"]],
        [&json!(["timber", "epic"]), &json!(["Plumb", "Square"])]
    );
    let comment = first_comment(&project, 1).await;
    assert_eq!([&comment["body"], &comment["createdAt"]], ["Use treated wood.", "2026-05-01T10:00:00.123Z"]);
    assert_eq!(report["links"], 3);
    assert_eq!(noted(&report, "deleted issue"), json!(["shed-d4"]));
    assert_eq!(noted(&report, "memory"), json!(["line 6"]));
    assert_eq!(noted(&report, "its subtask"), json!(["shed-a1"]));
}

#[tokio::test]
async fn backlog_md_reads_every_folder_and_its_own_statuses() {
    let (project, report) = imported("backlog").await;
    assert_eq!(
        outline(&project).await,
        [
            "1 Pour the base: completed high",
            "2 Dig a moat: cancelled medium",
            "3 Raise the walls: all four: blocked medium, after 1",
            "4 Cut studs: queued medium, under 3",
            "5 Add a weathervane: waiting medium",
            "6 Add the roof: blocked medium, after 3",
        ]
    );
    let tasks = tasks(&project).await;
    assert_eq!(tasks[0]["result"], "Cured.");
    assert_eq!(tasks[2]["instructions"], "Stud frames.\n\n## Comments\n\nThis heading is part of the text.");
    assert_eq!(
        [&tasks[2]["criteria"], &tasks[2]["batchId"]],
        [&json!(["Plumb", "Square"]), &json!("Summer")]
    );
    assert_eq!(first_comment(&project, 3).await["body"], "Use treated wood.");
    assert_eq!(noted(&report, "no actor \"joiner\""), json!(["TASK-2"]));
}

#[tokio::test]
async fn jira_keeps_repeated_columns_parents_and_links() {
    let (project, report) = imported("jira.csv").await;
    assert_eq!(
        outline(&project).await,
        [
            "1 Raise the walls: waiting medium, after 3",
            "2 Cut studs: queued none, under 1",
            "3 Pour the base: completed critical",
        ]
    );
    assert_eq!(tasks(&project).await[0]["tags"], json!(["timber", "outdoor"]));
    assert_eq!(first_comment(&project, 1).await["body"], "Use treated wood; not pine.");
    assert_eq!(noted(&report, "\"Sanding\""), json!(["SHED-2"]));
    assert_eq!(noted(&report, "\"Votes\""), json!(["row 2", "row 3", "row 4 (line 5)"]));
}

#[tokio::test]
async fn json_saved_on_windows_gives_the_same_tasks() {
    let (clean, _) = imported("task-master.json").await;
    let text = format!(
        "\u{feff}{}",
        std::fs::read_to_string(fixture("task-master.json")).unwrap().replace('\n', "\r\n")
    );
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let project = Project::new().await;
        import_text(&project, bytes, &[]).await.unwrap();
        assert_eq!(outline(&project).await, outline(&clean).await);
    }
}
