use taskyard_tests::*;

use super::support::*;

const NO_AUTH: (&str, &str) = ("TASKYARD_NO_AUTH", "true");

#[tokio::test]
async fn this_machine_needs_no_key_but_host_and_origin_are_still_checked() {
    let server = Server::start(&[("TASKYARD_GUI_AUTH", "false")]);
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "whoami" } });
    let request = || http().post(server.url("/mcp")).json(&call);
    let reply: Value = request().send().await.unwrap().json().await.unwrap();
    let me = &reply["result"]["structuredContent"];
    assert_eq!((&me["name"], &me["type"]), (&json!("admin/local"), &json!("ai_agent")));
    assert_eq!(http().get(server.url("/api/keys")).send().await.unwrap().status(), 200);

    for (name, value, status) in [
        ("host", "rebound.example", 403),
        ("origin", "https://other.example", 403),
        ("x-forwarded-for", "192.0.2.1", 401),
        ("authorization", "Bearer wrong", 401),
    ] {
        assert_eq!(request().header(name, value).send().await.unwrap().status(), status, "{name}");
    }
    let (_, reader) = actor(&server, json!({ "role": "read_only" })).await;
    assert_eq!(whoami(&server, &reader.key).await["role"], "read_only");
}

#[test]
fn it_refuses_any_listener_but_loopback() {
    let settings =
        taskyard_core::Settings::read(&|name| (name == NO_AUTH.0).then(|| NO_AUTH.1.to_owned())).unwrap();
    let allowed =
        |address: &str| taskyard_core::access::check_listener(&settings, address.parse().unwrap()).is_ok();
    assert!(allowed("127.0.0.1") && allowed("::1"));
    assert!(!allowed("0.0.0.0") && !allowed("::") && !allowed("192.0.2.1"));
}

#[test]
fn the_binary_will_not_start_that_way_under_a_public_name() {
    let data = scratch_dir();
    let mut command = taskyard();
    command.args(["serve", "--no-auth", "--listen", "127.0.0.1:0", "--public-url", "https://tasks.example"]);
    let mut process = Process::spawn(command.arg("--data-dir").arg(data.path()));
    assert!(!process.wait().success());
    assert!(process.log().contains("loopback only"), "{}", process.log());
}
