//! The program works outside the checkout, however it was installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use taskyard_tests::*;

const CRATES: [&str; 3] = ["taskyard-migrations", "taskyard-core", "taskyard"];

/// One after the other, since both builds write the same executable.
#[tokio::test]
async fn it_runs_from_cargo_install_git_and_from_the_packaged_crates() {
    from_git().await;
    from_packages().await;
}

async fn from_git() {
    let (source, prefix) = (snapshot(), scratch_dir());
    let git = |arguments: &str| run(Command::new("git").args(arguments.split(' ')).current_dir(&source));
    git("init --quiet");
    git("add --all");
    git(
        "-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet --no-verify -m snapshot",
    );

    let url = url::Url::from_directory_path(&source).unwrap();
    let install = ["--locked", "--debug", "--git", url.as_str(), "--root", ".", "taskyard"];
    run(cargo("install", prefix.path()).args(install));
    drop(source);
    assert_serves_and_works(&prefix.path().join("bin/taskyard")).await;
}

async fn from_packages() {
    let (source, unpacked) = (snapshot(), scratch_dir());
    // The build below is the verification.
    run(cargo("package", source.path()).args(["--workspace", "--locked", "--no-verify"]));
    drop(source);
    let folders = CRATES.map(|name| format!("{name}-{}", env!("CARGO_PKG_VERSION")));
    for folder in &folders {
        let archive = target_dir().join(format!("package/{folder}.crate"));
        run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&unpacked));
    }
    // The libraries are in no registry, so their packages stand in.
    let mut build = cargo("build", &unpacked.path().join(&folders[2]));
    for (name, folder) in CRATES.iter().zip(&folders).take(2) {
        build.args(["--config", &format!("patch.crates-io.{name}.path='../{folder}'")]);
    }
    let messages = run(build.arg("--message-format=json"));
    let built = messages
        .lines()
        .find_map(|line| Some(line.parse::<Value>().ok()?["executable"].as_str()?.to_owned()));
    drop(unpacked);
    assert_serves_and_works(Path::new(&built.unwrap())).await;
}

/// As a new user would, with nothing set up and the sources gone.
async fn assert_serves_and_works(program: &Path) {
    let home = scratch_dir();
    let taskyard = |arguments: &str| {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", home.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.args(arguments.split(' ')).current_dir(&home);
        command
    };
    let mut server = Process::spawn(&mut taskyard("serve --listen 127.0.0.1:0"));
    let server_at = Endpoint::at(&server.wait_for_line("listening on ").unwrap());
    let key_file = server.wait_for_line("Admin key  in ").unwrap();

    run(&mut taskyard("tasks create Packaged"));
    run(&mut taskyard("work --drain -- echo done"));
    let shown: Value = run(&mut taskyard("tasks show default/1 --json")).parse().unwrap();
    assert_eq!((&shown["task"]["status"], &shown["task"]["result"]), (&json!("completed"), &json!("done")));

    let key = fs::read_to_string(key_file).unwrap();
    let signed_in = http().post(server_at.url("/sign-in")).form(&[("key", key.trim())]).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let get = async |path: &str| {
        let response = http().get(server_at.url(path)).header("cookie", cookie).send().await.unwrap();
        assert_eq!(response.status(), 200, "{path}");
        response.text().await.unwrap()
    };
    let board = get("/projects/default").await;
    assert!(board.contains("Packaged"), "{board}");
    let assets: Vec<_> = board.split('"').filter(|part| part.starts_with("/assets/")).collect();
    assert!(
        assets.iter().any(|path| path.ends_with(".css")) && assets.iter().any(|path| path.ends_with(".js"))
    );
    for path in assets {
        assert!(!get(path).await.is_empty());
    }
}

/// A copy of the files that a commit would hold now.
fn snapshot() -> tempfile::TempDir {
    let copy = scratch_dir();
    let listed =
        run(Command::new("git").args(["ls-files", "-zco", "--exclude-standard"]).current_dir(root()));
    for file in listed.split('\0').filter(|file| root().join(file).is_file()) {
        let target = copy.path().join(file);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(root().join(file), target).unwrap();
    }
    copy
}

/// Both builds have the same settings, and so share their dependencies' builds.
fn cargo(subcommand: &str, directory: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([subcommand, "--config=profile.dev.debug=false", "--config=profile.dev.incremental=false"]);
    cargo.arg("--config=profile.dev.package.libsql-ffi.opt-level=0");
    cargo.env("CARGO_TARGET_DIR", target_dir()).current_dir(directory);
    cargo
}

fn target_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaging")
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
