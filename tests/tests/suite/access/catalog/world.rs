//! A project with one of everything, and a secret word in all its text.

use taskyard_core::db::Value as Cell;
use taskyard_tests::*;

use crate::access::support::*;

pub struct World {
    pub project: String,
    pub secret: String,
    /// What each kind of argument could name here, the likeliest first.
    handles: Vec<(&'static str, Vec<Value>)>,
    finished: Value,
    queued: Value,
}

impl World {
    pub async fn build(client: &Client) -> Self {
        let (project, secret) = (format!("{}-x", unique("world")), format!("{}-x", unique("secret")));
        let made = client
            .ok("create_project", json!({ "name": project, "description": secret, "instructions": secret }))
            .await;
        let client = client.in_project(&project);
        let kind = client.ok("create_task_type", json!({ "name": "kind", "template": secret })).await;
        let tasks = ["finished", "running", "asking", "failed", "deleted", "queued"]
            .map(|key| json!({ "key": key, "title": secret, "instructions": secret, "tags": [secret] }));
        client.ok("create_tasks", json!({ "tasks": tasks })).await;
        let refs = [1, 2, 3, 4, 5, 6].map(|number| json!(format!("{project}/{number}")));
        let [finished, running, asking, failed, deleted, queued] = &refs;

        let claim = async |task: &Value| client.ok("execute_task", json!({ "taskId": task })).await;
        client
            .ok("complete_task", json!({ "leaseId": claim(finished).await["leaseId"], "result": secret }))
            .await;
        client
            .ok("ask_question", json!({ "leaseId": claim(asking).await["leaseId"], "question": secret }))
            .await;
        client
            .ok(
                "fail_task",
                json!({ "leaseId": claim(failed).await["leaseId"], "error": secret, "canRetry": false }),
            )
            .await;
        client.ok("delete_task", json!({ "taskId": deleted })).await;
        let link = client.ok("add_dependency", json!({ "taskId": failed, "dependsOn": finished })).await;
        let questions = client.ok("list_questions", json!({})).await;
        let workflow = client.ok("get_workflow", json!({})).await;
        let lease = claim(running).await;
        let comment = client.ok("add_comment", json!({ "taskId": running, "body": secret })).await;
        let branch = json!({ "taskId": running, "type": "git_branch", "reference": secret, "label": secret });
        let attachment = client.ok("add_attachment", branch).await;

        let tasks = [queued, running, asking, failed, deleted, finished, &lease["task"]["id"]];
        let handles = vec![
            ("project", vec![json!(project), made["project"]["id"].clone()]),
            ("lease", vec![lease["leaseId"].clone()]),
            ("agent", vec![lease["agentName"].clone()]),
            ("type", vec![kind["taskType"]["id"].clone()]),
            ("comment", vec![comment["comment"]["id"].clone()]),
            ("attachment", vec![attachment["attachment"]["id"].clone()]),
            ("dependency", vec![link["dependency"]["id"].clone()]),
            ("question", vec![questions["questions"][0]["id"].clone()]),
            ("workflow", vec![workflow["workflow"].clone()]),
            ("transition", vec![json!("cancel")]),
            ("task", tasks.map(Value::clone).into()),
        ];
        assert!(handles.iter().flat_map(|(_, values)| values).all(|value| !value.is_null()), "{handles:?}");
        Self { project, secret, handles, finished: finished.clone(), queued: queued.clone() }
    }

    /// Gives its queued task a dependency whose result a brief would quote.
    pub async fn depend_on(&self, other: &Self, client: &Client) {
        client.ok("add_dependency", json!({ "taskId": self.queued, "dependsOn": other.finished })).await;
    }

    /// Leaves an event of which others would be notified.
    pub async fn make_news(&self, client: &Client) {
        client.ok("add_comment", json!({ "taskId": self.finished, "body": self.secret })).await;
    }

    pub fn is_subject_of(&self, arguments: &Value) -> bool {
        let subjects = ["projectId", "taskId", "leaseId", "commentId", "dependencyId"];
        subjects.iter().any(|name| self.handles(name).contains(&arguments[name]))
    }

    /// What an argument of this name could refer to. An id of an unknown kind could be anything.
    pub fn handles(&self, argument: &str) -> Vec<Value> {
        let name = argument.to_lowercase().replace("dependson", "task").replace("parent", "task");
        let named = self.handles.iter().find(|(kind, _)| name.contains(kind));
        match named {
            Some((_, values)) => values.clone(),
            None if name.ends_with("id") || name.ends_with("ids") => {
                self.handles.iter().map(|(_, values)| values[0].clone()).collect()
            }
            None => Vec::new(),
        }
    }
}

/// Every row that belongs to a project or a task: to this world's, or with none, to any.
pub async fn contents(database: &WatchedDatabase, world: Option<&World>) -> Vec<Vec<Vec<Cell>>> {
    let name = world.map_or("%", |world| &world.project);
    let projects = format!("SELECT id FROM projects WHERE name LIKE '{name}'");
    let columns = database.query(
        "SELECT t.name || ' ' || c.name FROM sqlite_master t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND c.name IN ('project', 'task') AND t.name <> 'notification_cursors'",
    );
    let mut tables =
        vec![database.query(&format!("SELECT * FROM projects WHERE id IN ({projects})")).await.rows];
    for found in columns.await.column::<String>().unwrap() {
        let (table, column) = found.split_once(' ').unwrap();
        let owners = match column {
            "task" => format!("SELECT id FROM tasks WHERE project IN ({projects})"),
            _ => projects.clone(),
        };
        tables
            .push(database.query(&format!("SELECT * FROM {table} WHERE {column} IN ({owners})")).await.rows);
    }
    tables
}
