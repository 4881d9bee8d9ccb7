use std::fs;
use std::os::unix::fs::PermissionsExt;

use taskyard_tests::*;

use super::start;

/// What a server that cannot start says.
fn refusal(command: &mut std::process::Command) -> String {
    Process::spawn(command).wait_for_line("listening on").unwrap_err()
}

#[tokio::test]
async fn with_no_set_up_it_makes_a_private_admin_key_and_keeps_it() {
    let home = scratch_dir();
    let launch = || {
        let mut command = taskyard();
        command.env("HOME", home.path()).env_remove("XDG_DATA_HOME").env("TASKYARD_WEB_PORT", "0");
        let mut process = Process::spawn(&mut command);
        (Endpoint::at(&process.wait_for_line("listening on ").unwrap()), process)
    };
    let (server, mut process) = launch();
    assert_eq!(process.wait_for_line("MCP").unwrap().trim(), server.url("/mcp"));
    let key_file = std::path::PathBuf::from(process.wait_for_line("Admin key  in ").unwrap());
    let key = fs::read_to_string(&key_file).unwrap().trim().to_owned();
    assert!(key_file.starts_with(&home) && !process.log().contains(&key));

    let directory = key_file.parent().unwrap();
    for path in [".", "admin.key", "taskyard.db", "taskyard.db-wal"].map(|name| directory.join(name)) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
    let link = process.wait_for_line("Sign in").unwrap();
    assert_eq!(http().get(link.split_whitespace().next().unwrap()).send().await.unwrap().status(), 200);

    process.kill();
    let (server, process) = launch();
    server.client(&key).ok("whoami", json!({})).await;
    assert!(!process.log().contains("Sign in"), "a service's journal would collect links");
}

#[test]
fn a_bad_setting_is_named_whether_it_is_a_flag_or_a_variable() {
    let directory = scratch_dir();
    let serve = || {
        let mut command = taskyard();
        command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir"]).arg(directory.path());
        command
    };
    assert!(refusal(serve().args(["--public-url", "tasks"])).contains("TASKYARD_PUBLIC_URL is not valid"));
    assert!(refusal(serve().env("TASKYARD_ADMIN_KEY", "short")).contains("32 characters"));
    let shared_database = refusal(serve().env("TASKYARD_DATABASE_URL", Sqld::start().url()));
    assert!(shared_database.contains("TASKYARD_ADMIN_KEY"), "{shared_database}");
}

#[test]
fn a_second_server_takes_neither_the_firsts_port_nor_its_directory() {
    let (first, elsewhere) = (start(&[]), scratch_dir());
    let second =
        |listen, directory| refusal(taskyard().args(["--listen", listen, "--data-dir"]).arg(directory));
    assert!(
        second(first.address(), elsewhere.path()).contains(&format!("Cannot listen on {}", first.address()))
    );
    assert!(second("127.0.0.1:0", first.data_dir()).contains("Another Taskyard is using"));
}

#[test]
fn help_shows_no_secret() {
    let help = taskyard().args(["serve", "--help"]).env("TASKYARD_ADMIN_KEY", ADMIN_KEY).output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    assert!(help.contains("--admin-key") && !help.contains(ADMIN_KEY), "{help}");
}
