//! What every import promises, whatever its format.

use taskyard_tests::*;

use super::{command, fixture, import, import_text, outline, run, tasks};

/// A chain that spans chunks, in which each task waits for the one after it.
fn chain(length: usize) -> String {
    let rows = (1..length).map(|number| format!("{number},Step {number},{}\n", number + 1));
    format!("id,title,depends on\n{}{length},The first step,\n", rows.collect::<String>())
}

async fn total(project: &Project, status: &str) -> Value {
    project.ok("list_tasks", json!({ "status": status, "limit": 1 })).await["total"].take()
}

#[tokio::test]
async fn a_dry_run_counts_and_makes_nothing() {
    let admin = Server::shared().admin();
    let mut dry_run = command(&admin, &["import", "--dry-run", "--project", "never-made"]);
    dry_run.arg(fixture("task-driver.json"));
    assert!(run(dry_run).await.unwrap().starts_with("Would import 3 tasks into never-made."));
    assert_eq!(
        admin.err("get_project", json!({ "projectId": "never-made" })).await["code"],
        "PROJECT_NOT_FOUND"
    );
}

#[tokio::test]
async fn importing_again_adds_only_what_is_new() {
    let project = Project::new().await;
    for name in ["task-master.json", "beads.jsonl", "backlog", "shrimp.json", "jira.csv"] {
        let first = import(&project, &fixture(name), &[]).await.unwrap();
        let before = outline(&project).await;
        let second = import(&project, &fixture(name), &[]).await.unwrap();
        assert_eq!([&second["created"], &second["present"]], [&json!(0), &first["created"]], "{name}");
        assert_eq!(outline(&project).await, before);
    }
    let project = Project::new().await;
    import_text(&project, "title,status\nSweep,todo\nSweep,todo\n", &[]).await.unwrap();
    let report =
        import_text(&project, "title,status\nMop,todo\nSweep,done\nSweep,todo\n", &[]).await.unwrap();
    assert_eq!([&report["created"], &report["present"]], [1, 2]);
}

#[tokio::test]
async fn another_file_with_the_same_ids_is_not_taken_for_the_first() {
    let project = Project::new().await;
    import_text(&project, "id,title\n1,Sweep\n2,Mop\n", &[]).await.unwrap();
    let other = "id,title\n1,Weed\n2,Mow\n";
    assert!(import_text(&project, other, &[]).await.unwrap_err().contains("give --source with a new name"));
    assert_eq!(import_text(&project, other, &["--source", "garden"]).await.unwrap()["created"], 2);
}

#[tokio::test]
async fn a_fault_in_the_last_chunk_changes_nothing() {
    let project = Project::new().await;
    let flat: String = (0..1200).map(|number| format!("{number},Step {number},\n")).collect();
    let nested: String = (1..9).map(|level| format!("n{level},Level {level},n{}\n", level - 1)).collect();
    for (text, cause) in [
        (
            chain(1200).replace("The first step,", "The first step,1199"),
            "cycle, in which each task waits for the next: ",
        ),
        (chain(1200) + "7,Again,\n", "The id 7 is used twice"),
        (
            format!("id,title,parent\n{flat}n0,Top,\n{nested}"),
            "task \"n6\" (\"Level 6\"): Subtasks may nest 5",
        ),
    ] {
        let complaint = import_text(&project, text, &[]).await.unwrap_err();
        assert!(complaint.contains(cause), "{complaint}");
    }
    assert!(tasks(&project).await.is_empty());
}

#[tokio::test]
async fn an_interrupted_import_holds_its_tasks_until_it_is_run_again() {
    let project = Project::new().await;
    // What the command line has sent by the time it is cut off.
    let sent = json!([{ "key": "csv:1", "title": "Step 1" }, { "key": "csv:2", "title": "Step 2" }]);
    project.ok("import_tasks", json!({ "projectId": project.name, "tasks": sent, "willLink": true })).await;
    assert_eq!(project.err("get_next_task", json!({})).await["code"], "NO_TASKS_AVAILABLE");
    let refusal = project.err("execute_task", json!({ "taskId": format!("{}/1", project.name) })).await;
    assert!(refusal["message"].as_str().unwrap().contains("import has not finished"), "{refusal}");

    let report = import_text(&project, chain(1200), &[]).await.unwrap();
    assert_eq!([&report["created"], &report["present"]], [1198, 2]);
    assert_eq!([total(&project, "blocked").await, total(&project, "queued").await], [1199, 1]);
    let claim = project.ok("get_next_task", json!({})).await;
    let done = project.ok("complete_task", json!({ "leaseId": claim["leaseId"], "next": true })).await;
    assert_eq!([&claim["task"]["title"], &done["next"]["task"]["title"]], ["The first step", "Step 1199"]);
}

#[tokio::test]
async fn a_new_subtask_cannot_close_a_cycle_through_older_tasks() {
    let project = Project::new().await;
    import_text(&project, "id,title\n1,Walls\n2,Roof\n", &[]).await.unwrap();
    let [walls, roof] = [1, 2].map(|number| format!("{}/{number}", project.name));
    project.ok("add_dependency", json!({ "taskId": roof, "dependsOn": walls })).await;
    let grown = "id,title,parent,depends on\n1,Walls,,\n2,Roof,,\n3,Studs,1,2\n";
    assert!(import_text(&project, grown, &[]).await.unwrap_err().contains("wait for itself"));
    import_text(&project, grown.replace("1,2\n", "1,\n"), &[]).await.unwrap();
    assert_eq!(
        outline(&project).await,
        ["1 Walls: blocked medium", "2 Roof: blocked medium, after 1", "3 Studs: queued medium, under 1"]
    );
}

#[tokio::test]
async fn only_an_admin_imports_or_exports_everything() {
    let project = Project::new().await;
    let member = json!({ "name": format!("{}-bot", project.name), "type": "ai_agent", "role": "member" });
    let member = project.with_key(project.ok("create_actor", member).await["apiKey"].as_str().unwrap());
    for tool in ["import_tasks", "link_imported_tasks", "export_project", "export_tasks"] {
        assert_eq!(member.err(tool, json!({ "projectId": project.name })).await["code"], "PERMISSION_DENIED");
    }
}

#[tokio::test]
async fn no_statement_of_an_import_or_an_export_scans_every_task() {
    let server = InProcess::start(&[]).await;
    let project = server.project().await;
    server.database.take_batches();
    import(&project, &fixture("beads.jsonl"), &[]).await.unwrap();
    run(command(&project, &["export"])).await.unwrap();

    let large = [
        "tasks",
        "t",
        "o",
        "imported",
        "i",
        "links",
        "events",
        "e",
        "refs",
        "leases",
        "comments",
        "task_tags",
    ];
    for statement in server.database.take_batches().into_iter().flat_map(|batch| batch.statements) {
        let explain = statement.with_sql(format!("EXPLAIN QUERY PLAN {}", statement.sql));
        for step in server.database.execute(explain).await.all::<Value>().unwrap() {
            let scanned = step["detail"]
                .as_str()
                .unwrap()
                .strip_prefix("SCAN ")
                .and_then(|rest| rest.split(' ').next());
            assert!(!scanned.is_some_and(|table| large.contains(&table)), "{step} in {}", statement.sql);
        }
    }
}
