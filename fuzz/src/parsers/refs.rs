//! The short texts that name things: a task's ref or id, a lease's id, a time.

use taskyard_core::Timestamp;
use taskyard_core::queue::LeaseId;
use taskyard_core::tasks::TaskKey;

use crate::Parser;

pub const PARSER: Parser = Parser { seeds, check };

fn seeds() -> Vec<String> {
    let names = ["Platform/3", " #12", "5b0c1e52-64a3-4f0e-9c5d-0d6f1b7a2c01", "7-wgxtggtr"];
    let times = ["2027-01-31", "2027-01-31 09:00", "2027-01-31T09:00:00.250+01:00"];
    names.into_iter().chain(times).map(String::from).collect()
}

fn check(input: &str) {
    let canonical = |key: &str| TaskKey(key.to_owned()).canonical(Some("platform"));
    let key = canonical(input);
    if let Some((project, number)) = key.split_once('/') {
        let number: u32 = number.parse().unwrap();
        assert_eq!(canonical(&format!("platform/{number}")), canonical(&number.to_string()));
        assert_eq!(project, project.to_ascii_lowercase());
    }
    if let Ok(LeaseId { row, secret }) = input.parse() {
        let again: LeaseId = format!("{row}-{secret}").parse().unwrap();
        assert_eq!((again.row, again.secret), (row, secret));
    }
    if let Ok(time) = input.parse::<Timestamp>() {
        assert_eq!(time.to_string().parse(), Ok(time));
    }
}
