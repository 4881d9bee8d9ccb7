//! The tables of docs/configuration.md come from the settings themselves.

use clap::{Arg, Args, Command};
use taskyard_tests::root;

const MARKER: &str = "<!-- The rest is generated: run the tests with TASKYARD_TEST_BLESS=1. -->\n";

fn table(title: &str, flags: &[&Arg]) -> String {
    let row = |flag: &&Arg| {
        let default =
            flag.get_default_values().iter().map(|value| format!(" (default `{}`)", value.display()));
        let secret = if flag.is_hide_env_values_set() { ". A secret" } else { "" };
        let (name, help) = (flag.get_env().unwrap().display(), flag.get_help().unwrap());
        format!("| `{name}` | {help}{}{secret} |\n", default.collect::<String>())
    };
    format!("\n## {title}\n\n| Setting | Meaning |\n|---|---|\n{}", flags.iter().map(row).collect::<String>())
}

#[test]
fn the_page_lists_every_setting() {
    let serve = taskyard::serve::Options::augment_args(Command::new("serve"));
    let in_core = |flag: &&Arg| taskyard_core::settings::all().any(|setting| flag.get_id() == setting.name);
    let (both, native): (Vec<_>, Vec<_>) = serve.get_arguments().partition(in_core);

    let path = root().join("docs/configuration.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let introduction = page.split_once(MARKER).unwrap().0;
    let expected =
        [introduction, MARKER, &table("Both hosts", &both), &table("The native server", &native)].concat();
    if std::env::var_os("TASKYARD_TEST_BLESS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/configuration.md is stale: run this test with TASKYARD_TEST_BLESS=1");
}
