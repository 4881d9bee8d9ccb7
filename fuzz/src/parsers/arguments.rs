//! An operation's name, then its arguments as JSON or as a URL's query.

use taskyard_core::Code;
use taskyard_core::catalog::{self, coerce};

use crate::{Parser, examples};

pub const PARSER: Parser = Parser { seeds, check };

fn seeds() -> Vec<String> {
    let loose = [
        r#"create_tasks {"tasks": "[\"a\", {\"Title\": 1, \"hold\": \" TRUE\", \"max_retries\": \"2.0\"}]"}"#,
        r#"update_task {"task_id": 1, "description": "a", "updates": {"instructions": "a", "tags": "[]"}}"#,
        "list_tasks status=open&tags=a&tags=b%20c&limit=5",
    ];
    examples::calls().into_iter().chain(loose.map(String::from)).collect()
}

fn check(input: &str) {
    let Some((name, written)) = input.split_once(' ') else { return };
    let Some(entry) = catalog::find(name) else { return };
    let mut arguments = serde_json::from_str(written).unwrap_or_else(|_| coerce::query_arguments(written));
    if let Err(error) = coerce::fields(entry.input_schema(), &mut arguments) {
        return assert!(matches!(error.code, Code::InvalidParams | Code::TooLarge), "{error}");
    }
    let mut again = arguments.clone();
    coerce::fields(entry.input_schema(), &mut again).unwrap();
    assert_eq!(again, arguments);
}
