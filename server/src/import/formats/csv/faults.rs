//! A file's bad rows and cells, gathered so that one run tells of several.

use std::fmt::{self, Display};

use anyhow::{Result, bail};

use super::columns::Column;

const SHOWN: usize = 10;

/// Where a row is: as a spreadsheet counts, and as an editor does. They differ after a cell of several lines.
#[derive(Clone, Copy)]
pub struct Place {
    pub row: u64,
    pub line: u64,
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { row, line } if row == line => write!(formatter, "row {row}"),
            Self { row, line } => write!(formatter, "row {row} (line {line})"),
        }
    }
}

#[derive(Default)]
pub struct Faults(Vec<(Place, String)>);

impl Faults {
    pub fn in_row(&mut self, place: Place, cause: impl Display) {
        self.0.push((place, format!("{place}: {cause}")));
    }

    pub fn in_cell(&mut self, place: Place, column: &Column, cause: impl Display) {
        self.0.push((place, format!("{place}, column {:?}: {cause}", column.name)));
    }

    pub fn refuse_any(mut self) -> Result<()> {
        self.0.sort_by_key(|(place, _)| place.row);
        let first: Vec<_> = self.0.iter().take(SHOWN).map(|(_, fault)| fault.as_str()).collect();
        let first = first.join("\n  ");
        match self.0.len() {
            0 => Ok(()),
            1 => bail!("{first}"),
            count @ ..=SHOWN => bail!("It has {count} faults:\n  {first}"),
            count => bail!("It has {count} faults. The first {SHOWN}:\n  {first}"),
        }
    }
}
