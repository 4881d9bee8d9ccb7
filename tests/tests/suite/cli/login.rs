//! `taskyard login` and `taskyard logout`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use taskyard_tests::*;

use super::support::Shell;

const SAVED: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/taskyard/login.json"
} else {
    ".config/taskyard/login.json"
};

/// Starts a login, and has the admin decide on it in Chromium.
async fn log_in(shell: &Shell, server: &Endpoint, decision: &str) -> Process {
    let mut login = Process::spawn(&mut shell.command(&format!("login {} --no-browser", server.url(""))));
    let consent: url::Url = login.wait_for_line("open ").unwrap().parse().unwrap();
    let (_, callback) = consent.query_pairs().find(|(name, _)| name == "redirect_uri").unwrap();
    let stray = http().get(format!("{callback}?code=other&state=other")).send().await.unwrap();
    assert_eq!(stray.status(), 400);
    server.script("tests/browser/consent.js").arg(consent.as_str()).arg(decision).run().await;
    login
}

#[tokio::test]
async fn a_login_is_kept_renewed_and_revoked() {
    let (server, shell) = (Server::shared(), Shell::bare());
    let mut login = log_in(&shell, server, "Approve").await;
    assert!(login.wait().success(), "{}", login.log());
    let me = shell.json("whoami");
    assert_eq!((&me["name"], &me["role"]), (&json!("admin/taskyard-cli"), &json!("member")));
    assert_eq!(fs::metadata(shell.path(SAVED)).unwrap().permissions().mode() & 0o777, 0o600);

    let elsewhere = Proxy::to(&server.url(""));
    assert_eq!(shell.run(&format!("whoami --url {}", elsewhere.url())).code, 4);

    let mut old: Value = shell.read(SAVED).parse().unwrap();
    old["tokens"]["received_at"]["secs_since_epoch"] = json!(0);
    fs::write(shell.path(SAVED), old.to_string()).unwrap();
    assert_eq!(shell.json("whoami")["name"], me["name"]);
    let renewed: Value = shell.read(SAVED).parse().unwrap();
    assert_ne!(renewed["tokens"]["refresh_token"], old["tokens"]["refresh_token"]);

    shell.ok("logout");
    assert!(!shell.path(SAVED).exists());
    let revoked = Shell::of(&server.client(renewed["tokens"]["access_token"].as_str().unwrap()));
    eventually(async || (revoked.run("whoami").code == 4).then_some(())).await;
}

#[tokio::test]
async fn a_denied_login_saves_nothing() {
    let shell = Shell::bare();
    let mut login = log_in(&shell, Server::shared(), "Deny").await;
    assert_eq!(login.wait().code(), Some(4), "{}", login.log());
    assert!(!shell.path(SAVED).exists());
}
