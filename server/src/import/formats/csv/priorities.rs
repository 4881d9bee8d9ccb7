//! Priorities that are numbers, such as 1 or P1. Tools disagree on where those start and which way they run.

use anyhow::{Context, Result, ensure};
use taskyard_core::tasks::Priority;

use crate::import::words::below_highest;

pub struct Scale {
    highest: Option<u32>,
    /// Whether the file has numbers both below and above the highest.
    is_split: bool,
}

impl Scale {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, highest: Option<u32>) -> Self {
        let mut sides =
            cells.filter_map(|cell| Some(number(cell).ok()?.cmp(&highest?))).filter(|side| side.is_ne());
        let first = sides.next();
        Self { highest, is_split: sides.any(|side| Some(side) != first) }
    }

    pub fn read(&self, number: u32) -> Result<Priority> {
        let highest = self.highest.with_context(|| {
            format!(
                "the priority {number} means one thing in some tools and another in others. \
                 Give --highest-priority, the number that means critical, or use words."
            )
        })?;
        ensure!(
            !self.is_split || number >= highest,
            "the priority {number} is below --highest-priority {highest}, and others are above it. Use words."
        );
        Ok(below_highest(number.abs_diff(highest)))
    }
}

pub fn number(text: &str) -> Result<u32> {
    Ok(text.trim_start_matches(['P', 'p']).trim_end_matches(".0").trim().parse()?)
}
