//! Chosen tasks as rows.

use taskyard_tests::*;

use super::{command, import, import_text, outline, run, tasks};

async fn export(project: &Project, flags: &[&str]) -> Result<String, String> {
    run(command(project, &[&["export", "--project", &project.name], flags].concat())).await
}

#[tokio::test]
async fn filters_and_fields_give_a_line_for_each_task_of_every_page() {
    let project = Project::new().await;
    queue_tasks(&project, 1001, plain_task).await;
    let claim = project.ok("get_next_task", json!({})).await;
    let result = json!({ "text": "long ".repeat(10_000) });
    project.ok("complete_task", json!({ "leaseId": claim["leaseId"], "result": result })).await;

    assert_eq!(export(&project, &["--format", "jsonl"]).await.unwrap().lines().count(), 1001);
    let completed = export(&project, &["--status", "completed", "--fields", "result"]).await.unwrap();
    assert_eq!(serde_json::from_str::<Value>(&completed).unwrap()["result"], result);
    assert!(
        export(&project, &["--fields", "colour"]).await.unwrap_err().contains("\"colour\" is not one of")
    );
    let workbook = scratch_dir().path().join("all.xlsx");
    assert!(export(&project, &["--output", workbook.to_str().unwrap()]).await.unwrap_err().contains(".csv"));
}

#[tokio::test]
async fn no_cell_is_a_formula_and_the_sheet_imports_as_it_was() {
    let (project, copy, folder) = (Project::new().await, Project::new().await, scratch_dir());
    let first = json!({ "key": "a", "title": "=1+1", "instructions": "- a \"list\";=2\n- more", "criteria": ["One", "Two"] });
    let second = json!({ "title": "@home", "tags": ["+x", "y"], "dependsOn": ["a"], "priority": "high" });
    project.ok("create_tasks", json!({ "tasks": [first, second] })).await;
    let path = folder.path().join("tasks.csv");
    export(&project, &["--fields", "instructions,criteria", "--output", path.to_str().unwrap()])
        .await
        .unwrap();

    let sheet = std::fs::read_to_string(&path).unwrap();
    assert!(sheet.starts_with("\u{feff}\"ref\",\"id\",\"title\""), "{sheet}");
    for cell in ["\"'=1+1\"", "\"'@home\"", "\"'+x, y\"", "\"'- a \"\"list\"\";=2\n- more\""] {
        assert!(sheet.contains(cell), "{cell} in {sheet}");
    }
    import(&copy, &path, &[]).await.unwrap();
    assert_eq!(outline(&copy).await, outline(&project).await);
    let texts = async |project| {
        tasks(project)
            .await
            .iter()
            .map(|task| json!([task["instructions"], task["criteria"], task["tags"]]))
            .collect::<Value>()
    };
    assert_eq!(texts(&copy).await, texts(&project).await);
    assert_eq!(import(&project, &path, &[]).await.unwrap()["created"], 0);
}

#[tokio::test]
async fn an_export_that_is_cut_short_or_too_new_is_refused() {
    let (project, copy) = (Project::new().await, Project::new().await);
    queue_tasks(&project, 2, plain_task).await;
    let whole = export(&project, &[]).await.unwrap();
    let without = |gone: usize| {
        whole
            .lines()
            .enumerate()
            .filter(|(at, _)| *at != gone)
            .map(|(_, line)| format!("{line}\n"))
            .collect::<String>()
    };
    for (text, cause) in [
        (without(4), "cut short"),
        (without(3), "had 2 tasks, and the file holds 1"),
        (whole.replace("\"version\":1", "\"version\":2"), "Upgrade Taskyard"),
    ] {
        let complaint = import_text(&copy, text, &[]).await.unwrap_err();
        assert!(complaint.contains(cause), "{complaint}");
    }
    assert!(tasks(&copy).await.is_empty());
    assert_eq!(import_text(&copy, &whole, &[]).await.unwrap()["created"], 2);
    assert_eq!(import_text(&project, &whole, &[]).await.unwrap()["present"], 2);
}
