//! The programs that tests run, each built or installed once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

/// The checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `taskyard` binary, freshly built in the harness's own profile.
pub fn taskyard_path() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        // Naming both packages keeps dependencies' features, and so their builds, as they already are.
        let build = "build --quiet --message-format=json-render-diagnostics -p taskyard -p taskyard-tests --bin taskyard --profile";
        let messages = output_of(isolated(env!("CARGO")).args(build.split(' ')).arg(profile));
        let mut messages = messages.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
        messages.find_map(|message| Some(message["executable"].as_str()?.into())).unwrap()
    });
    &PATH
}

/// A command that runs the `taskyard` binary, with none of the user's own `TASKYARD_` settings.
pub fn taskyard() -> Command {
    isolated(taskyard_path())
}

/// A command that runs `program` in the checkout, with the tools that `scripts/with` knows as `needs`.
pub fn tool(needs: &'static str, program: &str) -> Command {
    static PATHS: LazyLock<Mutex<HashMap<&str, String>>> = LazyLock::new(Mutex::default);
    let mut paths = PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    let path = paths.entry(needs).or_insert_with(|| {
        output_of(
            isolated(root().join("scripts/with")).args(needs.split(' ')).args(["--", "printenv", "PATH"]),
        )
    });
    let mut command = isolated(program);
    command.env("PATH", path.trim_end());
    command.env("WRANGLER_SEND_METRICS", "false").env("CLOUDFLARE_CF_FETCH_ENABLED", "false");
    command
}

/// The directory of the built Worker: the deployed build in a release harness or with `TASKYARD_TEST_OPTIMISED`.
pub fn worker_build() -> &'static Path {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        let quick = cfg!(debug_assertions) && std::env::var_os("TASKYARD_TEST_OPTIMISED").is_none();
        // Not edge-worker/build, which the test of the dev script rewrites while other tests run.
        let directory = root().join(if quick { "target/quick-worker" } else { "target/optimised-worker" });
        let mut compile = tool("node", "edge-worker/compile");
        output_of(compile.args(quick.then_some("--dev")).arg(&directory));
        directory
    });
    &DIRECTORY
}

/// Cargo's description of the running test would make a nested build start over.
fn isolated(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars() {
        if ["TASKYARD_", "CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.current_dir(root()).stdin(Stdio::null());
    command
}

pub(crate) fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{:?}: {cause}", command.get_program()));
    assert!(
        output.status.success(),
        "{:?}: {}",
        command.get_program(),
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
