//! What every import promises, whatever its format.

use taskyard_tests::*;

use super::{command, fixture, import, import_text, noted, outline, run, tasks};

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
        (chain(1200) + "1,Again,\n", "The id 1 is used twice"),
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
    let before = outline(&project).await;
    // The cycle's two new tasks are in different chunks.
    let between: String = (10..1010).map(|number| format!("{number},Filler,,\n")).collect();
    let grown =
        format!("id,title,parent,depends on\n1,Walls,,\n2,Roof,,\n3,Studs,1,4\n{between}4,Timber,,2\n");
    for flags in [&["--dry-run"][..], &[]] {
        let complaint = import_text(&project, &grown, flags).await.unwrap_err();
        for part in ["Nothing was imported", &format!("csv:4 → {roof} → {walls} → csv:3")] {
            assert!(complaint.contains(part), "{complaint}");
        }
    }
    assert_eq!(outline(&project).await, before);

    import_text(&project, grown.replace(&between, "").replace("Timber,,2", "Timber,,"), &[]).await.unwrap();
    assert_eq!(
        outline(&project).await[..3],
        [
            "1 Walls: blocked medium",
            "2 Roof: blocked medium, after 1",
            "3 Studs: blocked medium, under 1, after 4"
        ]
    );
}

#[tokio::test]
async fn a_lease_that_clashes_with_a_live_one_is_left_out() {
    let (old, new) = (Project::new().await, Project::new().await);
    let start = async |project: &Project, title: &str, lock: &str, agent: &str| {
        project.ok("create_task", json!({ "title": title, "locks": [lock] })).await;
        project.ok("get_next_task", json!({ "agentName": agent })).await;
    };
    start(&new, "Here", "src", "ana").await;
    start(&old, "Same lock", "src/walls", "ben").await;
    start(&old, "Same name", "docs", "ana").await;
    start(&old, "Neither", "srcs", "cy").await;
    let export = run(command(&old, &["export", "--project", &old.name])).await.unwrap();

    let report = import_text(&new, export, &[]).await.unwrap();
    assert_eq!(noted(&report, "lease is left out").as_array().unwrap().len(), 2);
    assert_eq!(
        outline(&new).await,
        [
            "1 Here: running medium",
            "2 Same lock: queued medium",
            "3 Same name: queued medium",
            "4 Neither: running medium"
        ]
    );
    assert_eq!(new.ok("get_next_task", json!({})).await["task"]["title"], "Same name");
    new.ok("complete_task", json!({ "taskId": format!("{}/4", new.name), "agentName": "cy" })).await;
}

#[tokio::test]
async fn a_subtask_whose_parent_is_left_out_as_a_duplicate_stands_alone() {
    let project = Project::new().await;
    let paint = json!({ "name": "paint", "template": "Paint {{side}}.", "duplicateHandling": "ignore" });
    project.ok("create_task_type", paint).await;
    let rows = "id,side,parent\n1,north,\n2,north,\n3,door,2\n";
    let report = import_text(&project, rows, &["--type", "paint"]).await.unwrap();
    assert_eq!(noted(&report, "stands alone"), json!(["3"]));
    assert_eq!(outline(&project).await, ["1 paint: north: queued medium", "2 paint: door: queued medium"]);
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
    for rows in ["1,Walls,", "1,Walls,\n2,Studs,1"] {
        import_text(&project, format!("id,title,parent\n{rows}"), &[]).await.unwrap();
    }
    run(command(&project, &["export"])).await.unwrap();

    let large = [
        "tasks",
        "t",
        "o",
        "imported",
        "i",
        "links",
        "l",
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
