//! Seeds and checks for every parser. `scripts/fuzz` runs them in a folder that holds `corpus` and `scratch`.

mod examples;
mod server;
mod parsers {
    pub mod arguments;
    pub mod calls;
    pub mod importers;
    pub mod oauth;
    pub mod refs;
    pub mod templates;
    pub mod workflows;
}

use std::sync::LazyLock;
use std::{env, fs};

use parsers::{arguments, calls, importers, oauth, refs, templates, workflows};

struct Parser {
    seeds: fn() -> Vec<String>,
    /// Panics on a finding.
    check: fn(&str),
}

static CHOSEN: LazyLock<Parser> =
    LazyLock::new(|| match env::var("TASKYARD_FUZZ_PARSER").unwrap_or_default().as_str() {
        "arguments" => arguments::PARSER,
        "calls" => calls::PARSER,
        "importers" => importers::PARSER,
        "oauth" => oauth::PARSER,
        "refs" => refs::PARSER,
        "templates" => templates::PARSER,
        "workflows" => workflows::PARSER,
        other => panic!("{other:?} is not in fuzz/src/parsers"),
    });

pub fn write_seeds() {
    for (number, seed) in (CHOSEN.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).unwrap();
    }
}

pub fn check(input: &[u8]) {
    (CHOSEN.check)(&String::from_utf8_lossy(input));
}
