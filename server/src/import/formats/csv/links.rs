//! Parents and dependencies, which name other rows by any of their ids, or by their titles.

use std::collections::HashMap;

use taskyard_core::transfer::TaskRecord;

use super::columns::Field;
use super::faults::Faults;
use super::row::{Row, list};
use crate::import::source::depends_on;

/// `tasks` are those of `rows`, in their order. A name that no row has stays as it is, to be reported.
pub fn link(tasks: &mut [TaskRecord], rows: &[Row], faults: &mut Faults) {
    let names = [Field::Id, Field::Title].map(|field| positions_by(field, rows));
    let find = |name: &str| names.iter().find_map(|names| names.get(&spelling(name))).map(Vec::as_slice);
    for (position, row) in rows.iter().enumerate() {
        for field in [Field::Parent, Field::DependsOn, Field::Blocks] {
            // Jira names a parent twice, by its key and by its number.
            let most = if field == Field::Parent { 1 } else { usize::MAX };
            for (column, cell) in row.filled(field).take(most) {
                // A title may hold commas of its own.
                let is_one_name = field == Field::Parent || find(cell).is_some();
                for name in if is_one_name { vec![cell.to_owned()] } else { list(cell) } {
                    let other = match find(&name) {
                        Some(&[first, second, ..]) => {
                            let [first, second] = [first, second].map(|other| rows[other].place);
                            let cause =
                                format!("{name:?} could be {first} or {second}. Give them ids that differ.");
                            faults.in_cell(row.place, column, cause);
                            continue;
                        }
                        found => found.and_then(<[usize]>::first).copied(),
                    };
                    let key = other.map_or(name, |other| tasks[other].key.clone());
                    match (field, other) {
                        (Field::Parent, _) => tasks[position].parent = Some(key),
                        (Field::Blocks, Some(other)) => {
                            let link = depends_on(tasks[position].key.clone());
                            tasks[other].links.push(link);
                        }
                        _ => tasks[position].links.push(depends_on(key)),
                    }
                }
            }
        }
    }
    // Jira gives each link at both its ends.
    for task in tasks {
        task.links.sort_by(|a, b| a.target.cmp(&b.target));
        task.links.dedup_by(|a, b| a.target == b.target);
    }
}

/// The rows that have each of a field's cells.
fn positions_by(field: Field, rows: &[Row]) -> HashMap<String, Vec<usize>> {
    let mut names: HashMap<_, Vec<_>> = HashMap::new();
    for (position, row) in rows.iter().enumerate() {
        for name in row.cells_of(field) {
            let positions = names.entry(spelling(name)).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }
    names
}

/// People write the id 12 as `#12`, and programs as `12.0`.
fn spelling(name: &str) -> String {
    let number = name.trim_start_matches('#').trim_end_matches(".0");
    if number.parse::<u64>().is_ok() { number.to_owned() } else { name.to_lowercase() }
}
