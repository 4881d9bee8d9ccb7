//! One row as a task.

use anyhow::Result;
use csv::StringRecord;
use serde_json::{Map, Value};
use taskyard_core::db::Json;
use taskyard_core::task_types::TaskType;
use taskyard_core::tasks::{Priority, Status};
use taskyard_core::transfer::{CommentRecord, TaskRecord};
use taskyard_core::workflow::Kind;

use super::columns::{Column, Field};
use super::dates::{self, DateOrder};
use super::faults::{Faults, Place};
use super::priorities::{self, Scale};
use crate::export::unguarded;
use crate::import::source::{Source, criteria, filled};
use crate::import::words::{plain, set_status};

/// How all the rows of a file are read.
pub struct Conventions<'a> {
    pub task_type: Option<&'a TaskType>,
    pub date_order: Option<DateOrder>,
    pub scale: Scale,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub place: Place,
    pub columns: &'a [Column],
    pub cells: &'a StringRecord,
}

impl<'a> Row<'a> {
    /// The cells of a field that are not blank, each with its column.
    pub fn filled(self, field: Field) -> impl Iterator<Item = (&'a Column, &'a str)> {
        let columns = self.columns.iter().filter(move |column| column.field == Some(field));
        columns.map(move |column| (column, self.text(column))).filter(|(_, cell)| !cell.is_empty())
    }

    pub fn cells_of(self, field: Field) -> impl Iterator<Item = &'a str> {
        self.filled(field).map(|(_, cell)| cell)
    }

    pub fn cell(self, field: Field) -> Option<&'a str> {
        self.cells_of(field).next()
    }

    fn text(self, column: &Column) -> &'a str {
        unguarded(self.cells.get(column.index).unwrap_or_default()).trim()
    }

    /// Whether its only word is one like Total.
    pub fn is_totals(self) -> bool {
        let mut letters = plain(self.cells.as_slice());
        letters.retain(char::is_alphabetic);
        matches!(letters.as_str(), "total" | "totals" | "grandtotal")
    }

    /// It has no links yet, and no key if the row has no id.
    pub fn task(self, conventions: &Conventions, source: &mut Source, faults: &mut Faults) -> TaskRecord {
        let Conventions { task_type, date_order, scale } = conventions;
        let text = |field| self.cell(field).map(str::to_owned);
        let priority = self.priority(scale, source, faults);
        let tick = self.cell(Field::Completed).and_then(tick);
        let mut date = |field| self.parse(field, faults, |cell| dates::parse(cell, *date_order));
        // A second column that could be the title, such as Summary beside Title, says more about the task.
        let texts = self.cells_of(Field::Title).skip(1).chain(self.cells_of(Field::Instructions));
        let mut task = TaskRecord {
            key: text(Field::Id).unwrap_or_default(),
            title: text(Field::Title),
            instructions: filled(&texts.collect::<Vec<_>>().join("\n\n")),
            criteria: self.cells_of(Field::Criteria).flat_map(|cell| criteria(Some(cell))).collect(),
            priority,
            tags: self.cells_of(Field::Tags).flat_map(list).collect(),
            assignee: text(Field::Assignee),
            batch_id: text(Field::Batch),
            result: text(Field::Result).map(|result| Json(result.into())),
            comments: self.cells_of(Field::Comment).map(comment).collect(),
            due_at: date(Field::Due),
            created_at: date(Field::Created),
            updated_at: date(Field::Updated),
            completed_at: if tick.is_some() { None } else { date(Field::Completed) },
            task_type: task_type.map(|task_type| task_type.name.clone()),
            variables: task_type.map(|_| self.variables()),
            ..TaskRecord::default()
        };
        // Some sheets have no status, and tell only by a date or a tick what is done.
        task.kind = tick.unwrap_or(task.completed_at.is_some()).then_some(Kind::Completed);
        set_status(&mut task, self.cell(Field::Status));
        task.state = self.board_column().map(str::to_owned).or(task.state);
        if task_type.is_none() && task.title.is_none() && task.instructions.is_none() {
            faults.in_row(self.place, "it has neither a title nor a description.");
        }
        for remark in self.columns.iter().filter_map(|column| self.why_left_out(column, task_type.is_some()))
        {
            source.notes.add(remark, &self.place.to_string());
        }
        task
    }

    /// Taskyard's own rows give the board's column beside the status. Two statuses say more than their column.
    fn board_column(self) -> Option<&'a str> {
        let mut cells = self.cells_of(Field::Status);
        cells
            .next()?
            .parse()
            .ok()
            .filter(|status: &Status| !matches!(status, Status::Blocked | Status::Deleted))
            .and(cells.next())
    }

    fn priority(self, scale: &Scale, source: &mut Source, faults: &mut Faults) -> Option<Priority> {
        let cell = self.cell(Field::Priority)?;
        match priorities::number(cell) {
            Ok(number) => self.parse(Field::Priority, faults, |_| scale.read(number)),
            Err(_) => source.priority(&self.place.to_string(), Some(cell)),
        }
    }

    fn parse<T>(self, field: Field, faults: &mut Faults, parse: impl Fn(&str) -> Result<T>) -> Option<T> {
        let (column, cell) = self.filled(field).next()?;
        parse(cell).map_err(|cause| faults.in_cell(self.place, column, cause)).ok()
    }

    fn why_left_out(self, column: &Column, is_typed: bool) -> Option<String> {
        let (name, cell) = (&column.name, Some(self.text(column)).filter(|cell| !cell.is_empty())?);
        match column.field {
            None if is_typed && !name.is_empty() => None,
            None => Some(format!("The column {name:?} has no counterpart, so it is left out.")),
            Some(field) if field.takes_many() => None,
            Some(Field::Status) if self.board_column() == Some(cell) => {
                Some(format!("The column {name:?} counts only where it names a column of the workflow."))
            }
            Some(field) => {
                let (first, _) = self.filled(field).next().filter(|(_, taken)| *taken != cell)?;
                Some(format!("The column {name:?} is left out where {:?} is filled.", first.name))
            }
        }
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

fn tick(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "y" | "x" | "1" | "done" | "✓" | "✔" | "✅" | "☑" => Some(true),
        "false" | "no" | "n" | "0" | "n/a" | "-" | "☐" => Some(false),
        _ => None,
    }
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
