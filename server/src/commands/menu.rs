//! Which operations have a command, and under what name. `taskyard call` reaches the rest.

pub(super) struct Group {
    pub name: &'static str,
    pub about: &'static str,
    pub items: &'static [Item],
}

impl Group {
    pub fn named(name: &str) -> Option<&'static Self> {
        GROUPS.iter().find(|group| group.name == name)
    }
}

pub(super) struct Item {
    pub name: &'static str,
    pub tool: &'static str,
    /// The arguments that are given by position. All others are flags.
    pub positional: &'static [&'static str],
}

const fn item(name: &'static str, tool: &'static str, positional: &'static [&'static str]) -> Item {
    Item { name, tool, positional }
}

pub(super) const GROUPS: &[Group] = &[
    Group {
        name: "projects",
        about: "List, create and change projects",
        items: &[
            item("list", "list_projects", &[]),
            item("create", "create_project", &["name"]),
            item("show", "get_project", &["projectId"]),
            item("update", "update_project", &["projectId"]),
            item("stats", "get_project_stats", &["projectId"]),
        ],
    },
    Group {
        name: "tasks",
        about: "Find, create and change tasks",
        items: &[
            item("list", "list_tasks", &["query"]),
            item("create", "create_task", &["title"]),
            item("show", "get_task", &["taskId"]),
            item("update", "update_task", &["taskId"]),
            item("move", "transition_task", &["taskId", "transition"]),
            item("comment", "add_comment", &["taskId", "body"]),
            item("retry", "retry_task", &["taskId"]),
            item("delete", "delete_task", &["taskId"]),
            item("restore", "restore_task", &["taskId"]),
            item("bulk", "bulk_update", &["action"]),
        ],
    },
    Group {
        name: "types",
        about: "Templates for tasks",
        items: &[
            item("list", "list_task_types", &[]),
            item("create", "create_task_type", &["name"]),
            item("update", "update_task_type", &["typeId"]),
        ],
    },
    Group {
        name: "questions",
        about: "What agents have asked",
        items: &[
            item("list", "list_questions", &[]),
            item("answer", "answer_question", &["taskId", "answer"]),
        ],
    },
    Group {
        name: "actors",
        about: "People and agents",
        items: &[
            item("list", "list_actors", &[]),
            item("create", "create_actor", &["name"]),
            item("show", "get_actor", &["name"]),
            item("update", "update_actor", &["name"]),
        ],
    },
    Group {
        name: "keys",
        about: "API keys",
        items: &[
            item("list", "list_keys", &[]),
            item("create", "create_key", &["name"]),
            item("rotate", "rotate_key", &["name"]),
            item("revoke", "revoke_key", &["keyId"]),
        ],
    },
];

pub(super) const SINGLES: &[Item] = &[
    item("sign-in-link", "create_sign_in_link", &["name"]),
    item("agents", "list_active_agents", &[]),
    item("events", "list_events", &[]),
    item("whoami", "whoami", &[]),
];

#[test]
fn every_item_names_an_operation_and_its_arguments() {
    for item in GROUPS.iter().flat_map(|group| group.items).chain(SINGLES) {
        let schema = taskyard_core::catalog::find(item.tool).expect(item.tool).input_schema();
        for name in item.positional {
            assert!(schema["properties"].get(name).is_some(), "{} has no {name}", item.tool);
        }
    }
}
