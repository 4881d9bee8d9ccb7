//! What a header's names mean.

use taskyard_core::task_types::TaskType;

use crate::import::words::plain;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Id,
    Title,
    Instructions,
    Criteria,
    Status,
    Priority,
    Tags,
    Assignee,
    Batch,
    Parent,
    DependsOn,
    Blocks,
    Comment,
    Result,
    Due,
    Created,
    Updated,
    Completed,
}

/// Each field's names, as [`plain`] spells them, the most telling first.
const NAMES: [(Field, &[&str]); 18] = [
    (Field::Id, &["issuekey", "id", "taskid", "key", "ref", "issueid", "identifier", "#"]),
    (Field::Title, &["title", "summary", "taskname", "tasktitle", "task", "name", "subject"]),
    (
        Field::Instructions,
        &["instructions", "description", "taskdescription", "details", "body", "notes", "prompt"],
    ),
    (Field::Criteria, &["criteria", "acceptancecriteria"]),
    (Field::Status, &["status", "state", "column"]),
    (Field::Priority, &["priority"]),
    (Field::Tags, &["tags", "labels", "tag", "label"]),
    (Field::Assignee, &["assignee", "assignedto", "owner"]),
    (Field::Batch, &["batchid", "batch", "milestone"]),
    (Field::Parent, &["parentkey", "parentid", "parent", "parentissue", "parenttask"]),
    (
        Field::DependsOn,
        &["dependson", "dependencies", "blockedby", "blockedbydependencies", "inwardissuelinkblocks"],
    ),
    (Field::Blocks, &["blocks", "blocking", "blockingdependencies", "outwardissuelinkblocks"]),
    (Field::Comment, &["comment", "comments"]),
    (Field::Result, &["result"]),
    (Field::Due, &["dueat", "duedate", "due", "deadline"]),
    (Field::Created, &["createdat", "created", "createddate"]),
    (Field::Updated, &["updatedat", "updated", "updateddate"]),
    (Field::Completed, &["completedat", "resolved", "completeddate", "completed", "done"]),
];

impl Field {
    pub const DATES: [Self; 4] = [Self::Due, Self::Created, Self::Updated, Self::Completed];

    /// Whether several columns can serve it at once.
    pub fn takes_many(self) -> bool {
        use Field::{Blocks, Comment, Criteria, DependsOn, Id, Instructions, Parent, Tags, Title};
        matches!(self, Id | Title | Instructions | Criteria | Tags | Parent | DependsOn | Blocks | Comment)
    }
}

pub struct Column {
    /// Its place in a row.
    pub index: usize,
    pub name: String,
    pub field: Option<Field>,
    /// The type's variable that it fills.
    pub variable: Option<String>,
}

/// The header's columns: those of one field stand together, the most telling first.
pub fn columns<'a>(header: impl Iterator<Item = &'a str>, task_type: Option<&TaskType>) -> Vec<Column> {
    let column = |(index, name): (usize, &str)| {
        let word = plain(name);
        let variables = task_type.iter().flat_map(|task_type| &task_type.variables);
        let exact = variables.clone().find(|variable| *variable == name.trim());
        let variable = exact.or(variables.clone().find(|variable| plain(variable) == word)).cloned();
        let known = NAMES.iter().find_map(|(field, names)| {
            Some((*field, names.iter().position(|known| *known == word || *known == name.trim())?))
        });
        // A variable named `status` or `id` is about the work's subject, not about the task.
        let known =
            known.filter(|(field, _)| variable.is_none() || *field == Field::Title && word == "title");
        // `% Done` is no tick.
        let known = known.filter(|_| !name.contains('%'));
        let column =
            Column { index, name: name.trim().to_owned(), field: known.map(|(field, _)| field), variable };
        (known.map_or(usize::MAX, |(_, rank)| rank), column)
    };
    let mut columns: Vec<_> = header.enumerate().map(column).collect();
    columns.sort_by_key(|(rank, _)| *rank);
    columns.into_iter().map(|(_, column)| column).collect()
}
