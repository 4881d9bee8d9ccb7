//! CSV as people really save it.

use taskyard_tests::*;

use super::{import_text, noted, outline, tasks};

const CLEAN: &str = "Title,Description,Priority,Due date\n\
                     Pour the base,\"Level it.\nThen wait.\",High,2027-02-03\n\
                     Café wall,Paint it,Low,2027-03-25\n";

async fn content(text: &str, flags: &[&str]) -> Vec<[Value; 4]> {
    let project = Project::new().await;
    import_text(&project, text, flags).await.unwrap();
    let fields =
        |task: &Value| ["title", "instructions", "priority", "dueAt"].map(|field| task[field].clone());
    tasks(&project).await.iter().map(fields).collect()
}

fn with_dates(first: &str, second: &str) -> String {
    CLEAN.replace("2027-02-03", first).replace("2027-03-25", second)
}

#[tokio::test]
async fn ordinary_variants_give_the_same_tasks() {
    let expected = [
        ["Pour the base", "Level it.\nThen wait.", "high", "2027-02-03T00:00:00Z"],
        ["Café wall", "Paint it", "low", "2027-03-25T00:00:00Z"],
    ];
    for variant in [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", ").replace("Due date", "\"Due date\""),
        format!("Tasks, as of May\nName\n,,,\n{CLEAN},,,\n\n"),
        format!("```csv\n{CLEAN}```\n"),
        format!("{CLEAN}Total,2,,\n"),
        CLEAN.replace(',', "|").replace("date\n", "date\n---|:--|---|---\n"),
        CLEAN.replace("-03\n", "-03,\n").replace("-25\n", "-25,\n"),
        CLEAN.replace("Title,Description,Priority,Due date", " TITLE ,description,PRIORITY,due_date"),
        with_dates("03/02/2027", "25/03/2027"),
        with_dates("2/3/27", "3/25/27"),
        with_dates("3.2.2027", "25.03.27"),
        with_dates("\"February 3, 2027\"", "25-Mar-27"),
        with_dates("46421", "46471"),
    ] {
        assert_eq!(content(&variant, &[]).await, expected, "{variant}");
    }
    assert_eq!(content(&with_dates("03/02/2027", "2027-03-25"), &["--date-order", "dmy"]).await, expected);
}

#[tokio::test]
async fn a_task_that_its_family_blocks_is_not_put_on_hold() {
    let project = Project::new().await;
    let text = "id,title,status,parent,depends on\n1,Base,todo,,\n2,Goal,blocked,,1\n3,Part,blocked,2,\n\
                4,Other goal,blocked,,\n5,Other part,todo,4,\n6,Alone,blocked,,\n";
    import_text(&project, text, &[]).await.unwrap();
    let statuses: Vec<_> = tasks(&project).await.iter().map(|task| task["status"].clone()).collect();
    assert_eq!(statuses, ["queued", "blocked", "blocked", "blocked", "queued", "waiting"]);
}

#[tokio::test]
async fn an_ambiguous_or_broken_file_is_refused_with_its_cause() {
    let project = Project::new().await;
    for (text, cause) in [
        (
            with_dates("03/02/2027", "04/03/2027").into_bytes(),
            "row 2, column \"Due date\": \"03/02/2027\" could have its day or its month first",
        ),
        (
            with_dates("13/02/2027", "03/25/2027").into(),
            "row 3 (line 4), column \"Due date\": \"03/25/2027\" has its day and month in another order",
        ),
        (with_dates("soon", "").into(), "row 2, column \"Due date\": \"soon\" is not a date"),
        (CLEAN.replace("Low", "1").into(), "Give --highest-priority"),
        (CLEAN.replace("Low", "P1").into(), "Give --highest-priority"),
        (
            b"Title,Parent\nSand,\nSand,\nDust,sand\n".to_vec(),
            "row 4, column \"Parent\": \"sand\" could be row 2 or row 3",
        ),
        (CLEAN.replace("Paint it", "\"Paint it").into(), "row 3 (line 4): a quote opens and never closes"),
        (
            CLEAN.replace("Paint it", "Sand it, paint it").into(),
            "row 3 (line 4): it has more cells than the header",
        ),
        (b"Title,Tags\nSand,\nDust, then paint,\n".to_vec(), "row 3: it has more cells than the header"),
        (b"Title\nCaf\xe9 wall\n".to_vec(), "not UTF-8"),
        (b"Colour,Size\nred,4\n".to_vec(), "No header has a column named title"),
    ] {
        let complaint = import_text(&project, text, &[]).await.unwrap_err();
        assert!(complaint.contains(cause), "{complaint}");
    }
    assert!(tasks(&project).await.is_empty());
}

#[tokio::test]
async fn one_run_names_the_first_ten_faults_in_the_files_order() {
    let project = Project::new().await;
    let text = format!("Title,Priority,Due\nMix,2,soon\n\n,low,\nPour,,,wet\n{}", "Wait,,later\n".repeat(8));
    let complaint = import_text(&project, text, &[]).await.unwrap_err();
    let places: Vec<_> =
        complaint.lines().skip(1).map(|line| line.trim().split_once(": ").unwrap().0).collect();
    assert!(complaint.contains("12 faults") && places.len() == 10, "{complaint}");
    assert_eq!(
        places[..5],
        ["row 2, column \"Priority\"", "row 2, column \"Due\"", "row 4", "row 5", "row 6, column \"Due\""]
    );
}

#[tokio::test]
async fn numbered_priorities_count_down_from_the_one_given() {
    for (mix, pour, highest) in [("1", "3", "1"), ("P0", "p2", "P0"), ("5", "3", "5")] {
        let project = Project::new().await;
        let text = format!("Task,Priority,Blocked by\nMix,{mix},\nPour,{pour},mix\n");
        import_text(&project, text, &["--highest-priority", highest]).await.unwrap();
        assert_eq!(outline(&project).await, ["1 Mix: queued critical", "2 Pour: blocked medium, after 1"]);
    }
    let on_both_sides = "Task,Priority\nMix,0\nPour,2\n";
    let refused = import_text(&Project::new().await, on_both_sides, &["--highest-priority", "1"]).await;
    assert!(refused.unwrap_err().contains("the priority 0 is below --highest-priority 1"));
}

#[tokio::test]
async fn a_numeric_id_is_found_however_it_is_written() {
    let project = Project::new().await;
    import_text(&project, "Id,Task,Blocked by\n1,Mix,\n2,Pour,1.0\n3,Level,#2\n", &[]).await.unwrap();
    assert_eq!(
        outline(&project).await[1..],
        ["2 Pour: blocked medium, after 1", "3 Level: blocked medium, after 2"]
    );
}

#[tokio::test]
async fn an_owner_is_the_assignee_unless_the_row_has_one() {
    let project = Project::new().await;
    let report =
        import_text(&project, "Task,Owner,Assignee\nMix,admin,\nPour,ana,admin\n", &[]).await.unwrap();
    let assignees: Vec<_> = tasks(&project).await.iter().map(|task| task["assignee"].clone()).collect();
    assert_eq!(assignees, ["admin", "admin"]);
    assert_eq!(noted(&report, "\"Owner\" is left out"), json!(["row 3"]));
}

#[tokio::test]
async fn a_row_with_no_status_is_done_if_it_says_when() {
    let project = Project::new().await;
    import_text(&project, "Name,Completed At\nMix,2026-05-01\nPour,\n", &[]).await.unwrap();
    assert_eq!(outline(&project).await, ["1 Mix: completed medium", "2 Pour: queued medium"]);
}

#[tokio::test]
async fn each_row_fills_a_template() {
    let project = Project::new().await;
    let template = "Check that {{page_url}} answers {{status}}.";
    project
        .ok(
            "create_task_type",
            json!({ "name": "check", "template": template, "duplicateHandling": "ignore" }),
        )
        .await;
    let complaint = import_text(&project, "Page URL\n/a\n", &["--type", "check"]).await.unwrap_err();
    assert!(complaint.contains("needs columns named [\"status\"]"), "{complaint}");

    let rows = "Page URL;Status;Priority\n/a;200;high\n/b;404;\n/a;200;low\n";
    let report = import_text(&project, rows, &["--type", "check"]).await.unwrap();
    assert_eq!(outline(&project).await, ["1 check: /a, 200: queued high", "2 check: /b, 404: queued medium"]);
    assert_eq!(tasks(&project).await[1]["instructions"], "Check that /b answers 404.");
    assert_eq!(noted(&report, "duplicates").as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_checklist_keeps_its_ticks_and_numbered_links() {
    let expected = ["1 Base: completed medium", "2 Wall: queued medium, after 1"];
    for text in [
        "#;Title;Done;Depends on\n1;Base;TRUE;\n2;Wall;FALSE;1\n",
        "Task,Completed,Blocked By (Dependencies)\nBase,Yes,\nWall,No,Base\n",
        "Task,% Done,Done,Depends on\nBase,100,x,\nWall,1,,Base\n",
    ] {
        let project = Project::new().await;
        import_text(&project, text, &[]).await.unwrap();
        assert_eq!(outline(&project).await, expected, "{text}");
    }
}

#[tokio::test]
async fn a_remark_on_a_row_with_no_id_gives_its_number() {
    let report =
        import_text(&Project::new().await, "Title,Assignee\nBase,\nWall,Nobody\n", &[]).await.unwrap();
    assert_eq!(noted(&report, "no actor"), json!(["row 3"]));
}

#[tokio::test]
async fn a_row_keeps_its_stage_of_a_pipeline() {
    let project = crate::boards::pipelines::pipeline().await;
    let text = "title,status,state\nA,queued,to_test\nB,running,testing\nC,waiting,to_test\nD,testing,\nE,queued,Ohio\nF,deleted,to_code\n";
    import_text(&project, text, &[]).await.unwrap();
    let places: Value =
        tasks(&project).await.iter().map(|task| json!([task["state"], task["status"]])).collect();
    let (to_test, held) = (json!(["to_test", "queued"]), json!(["to_test", "waiting"]));
    assert_eq!(
        places,
        json!([to_test, to_test, held, to_test, ["to_code", "queued"], ["to_code", "waiting"]])
    );
}
