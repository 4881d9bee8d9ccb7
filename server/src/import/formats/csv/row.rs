//! One row as a task.

use anyhow::{Context, Result, ensure};
use csv::StringRecord;
use serde_json::{Map, Value};
use taskyard_core::db::Json;
use taskyard_core::task_types::TaskType;
use taskyard_core::tasks::Priority;
use taskyard_core::transfer::{CommentRecord, TaskRecord};

use super::columns::{Column, Field};
use super::dates::{self, DateOrder};
use crate::export::unguarded;
use crate::import::source::{Source, criteria, filled};
use crate::import::words::{below_highest, set_status};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub columns: &'a [Column],
    pub cells: &'a StringRecord,
}

impl<'a> Row<'a> {
    /// The cells of a field that are not blank.
    pub fn cells_of(self, field: Field) -> impl Iterator<Item = &'a str> {
        let columns = self.columns.iter().filter(move |column| column.field == Some(field));
        columns.map(move |column| self.text(column)).filter(|cell| !cell.is_empty())
    }

    pub fn cell(self, field: Field) -> Option<&'a str> {
        self.cells_of(field).next()
    }

    fn text(self, column: &Column) -> &'a str {
        unguarded(self.cells.get(column.index).unwrap_or_default()).trim()
    }

    /// It has no links yet, and no key if the row has no id.
    pub fn task(
        self,
        source: &mut Source,
        place: &str,
        task_type: Option<&TaskType>,
        date_order: Option<DateOrder>,
        highest_priority: Option<u32>,
    ) -> Result<TaskRecord> {
        let text = |field| self.cell(field).map(str::to_owned);
        let date = |field| self.cell(field).map(|cell| dates::parse(cell, date_order)).transpose();
        // A second column that could be the title, such as Summary beside Title, says more about the task.
        let texts = self.cells_of(Field::Title).skip(1).chain(self.cells_of(Field::Instructions));
        let mut task = TaskRecord {
            key: text(Field::Id).unwrap_or_default(),
            title: text(Field::Title),
            instructions: filled(&texts.collect::<Vec<_>>().join("\n\n")),
            criteria: criteria(self.cell(Field::Criteria)),
            priority: self.priority(source, place, highest_priority)?,
            tags: self.cells_of(Field::Tags).flat_map(list).collect(),
            assignee: text(Field::Assignee),
            batch_id: text(Field::Batch),
            result: text(Field::Result).map(|result| Json(result.into())),
            comments: self.cells_of(Field::Comment).map(comment).collect(),
            due_at: date(Field::Due)?,
            created_at: date(Field::Created)?,
            updated_at: date(Field::Updated)?,
            completed_at: date(Field::Completed)?,
            task_type: task_type.map(|task_type| task_type.name.clone()),
            variables: task_type.map(|_| self.variables()),
            ..TaskRecord::default()
        };
        set_status(&mut task, self.cell(Field::Status));
        if task_type.is_none() {
            ensure!(
                task.title.is_some() || task.instructions.is_some(),
                "it has neither a title nor a description."
            );
            for column in
                self.columns.iter().filter(|column| column.field.is_none() && !self.text(column).is_empty())
            {
                source.notes.add(
                    format!("The column {:?} has no counterpart, so it is left out.", column.name),
                    place,
                );
            }
        }
        Ok(task)
    }

    fn priority(self, source: &mut Source, place: &str, highest: Option<u32>) -> Result<Option<Priority>> {
        let cell = self.cell(Field::Priority);
        let Some(number) = cell.and_then(|cell| cell.trim_end_matches(".0").parse::<u32>().ok()) else {
            return Ok(source.priority(place, cell));
        };
        let highest = highest.with_context(|| {
            format!("the priority {number} is high in some tools and low in others. Give --highest-priority, or use words.")
        })?;
        Ok(Some(below_highest(number.abs_diff(highest))))
    }

    /// The type's variables, and every other column that is no field of a task.
    fn variables(self) -> Map<String, Value> {
        let variable = |column: &Column| {
            let spare = column.field.is_none() && !column.name.is_empty() && !self.text(column).is_empty();
            Some((column.variable.clone().or(spare.then(|| column.name.clone()))?, self.text(column).into()))
        };
        let mut columns: Vec<_> = self.columns.iter().collect();
        columns.sort_by_key(|column| column.index);
        columns.into_iter().filter_map(variable).collect()
    }
}

pub fn list(cell: &str) -> Vec<String> {
    cell.split([',', ';', '\n']).filter_map(filled).collect()
}

/// Jira writes a comment as `time;author;text`.
fn comment(cell: &str) -> CommentRecord {
    let of_jira = || {
        let (time, rest) = cell.split_once(';')?;
        let (author, body) = rest.split_once(';')?;
        let created_at = Some(dates::parse(time, None).ok()?);
        Some(CommentRecord {
            author: filled(author),
            body: body.to_owned(),
            created_at,
            ..CommentRecord::default()
        })
    };
    of_jira().unwrap_or_else(|| CommentRecord { body: cell.to_owned(), ..CommentRecord::default() })
}
