//! Subtasks from a Markdown list.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::tasks::{KeyedTask, NewTask, TaskKey};

/// One task for each top-level item that is not ticked. In a numbered list, each waits for the one before.
pub(super) fn subtasks(markdown: &str) -> Vec<KeyedTask> {
    let mut tasks: Vec<KeyedTask> = Vec::new();
    let (mut depth, mut is_numbered, mut previous) = (0, false, None);

    for (event, item) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::List(first_number)) => {
                if depth == 0 {
                    (is_numbered, previous) = (first_number.is_some(), None);
                }
                depth += 1;
            }
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) if depth == 1 => {
                let Some(text) = item_text(&markdown[item]) else { continue };
                let key = format!("item {}", tasks.len() + 1);
                let depends_on =
                    previous.replace(key.clone()).filter(|_| is_numbered).map(TaskKey).into_iter().collect();
                tasks.push(KeyedTask {
                    key: Some(key),
                    task: NewTask { instructions: Some(text), depends_on, ..NewTask::default() },
                });
            }
            _ => {}
        }
    }
    tasks
}

/// The item without its bullet, number or box.
fn item_text(item: &str) -> Option<String> {
    let (_, text) = item.trim().split_once(char::is_whitespace)?;
    let text = text.trim_start();
    let is_ticked = text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("[x]"));
    Some(text.strip_prefix("[ ]").unwrap_or(text).trim().to_owned())
        .filter(|text| !is_ticked && !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_open_top_level_items_become_subtasks() {
        let tasks = subtasks("Goal\n\n- [x] done\n- [ ] a\n  - detail\n\n```\n- code\n```\n\n1. b\n2. c\n");
        let seen: Vec<_> = tasks
            .iter()
            .map(|keyed| (keyed.task.instructions.as_deref().unwrap(), keyed.task.depends_on.len()))
            .collect();
        assert_eq!(seen, [("a\n  - detail", 0), ("b", 0), ("c", 1)]);
    }
}
