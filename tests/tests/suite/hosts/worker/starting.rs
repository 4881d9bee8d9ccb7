use reqwest::Method;
use taskyard_tests::*;

#[tokio::test]
async fn a_missing_or_bad_setting_is_named() {
    for (name, value) in
        [("TASKYARD_DATABASE_URL", ""), ("TASKYARD_ADMIN_KEY", ""), ("TASKYARD_LOG_LEVEL", "loud")]
    {
        let server = Server::start_on(Host::Worker, &[(name, value)]);
        let error = server.admin().err("whoami", json!({})).await;
        assert_eq!(error["code"], "UNAVAILABLE");
        assert!(error["message"].as_str().unwrap().starts_with(name), "{error}");
    }
}

#[tokio::test]
async fn a_header_beyond_ascii_does_no_harm() {
    let server = Server::start_on(Host::Worker, &[]);
    let request = server.admin().request(Method::GET, "/healthz").header("cf-ipcity", "São Paulo".as_bytes());
    assert_eq!(request.send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn the_dev_script_serves_keeps_its_data_and_stops_what_it_started() {
    // A first optimised build takes longer than a test waits for a process.
    assert!(tool("node", "edge-worker/compile").output().unwrap().status.success());
    let (directory, port) = (scratch_dir(), free_port());
    let key = "a key with $PATH, #, \" and spaces, 32 or more";
    let server = Endpoint::at(&format!("127.0.0.1:{port}"));
    let mut command = tool("node", "edge-worker/dev");
    command
        .env("PORT", port.to_string())
        .env("TASKYARD_DATA_DIR", directory.path())
        .env("TASKYARD_ADMIN_KEY", key);

    for tool in ["create_project", "get_project"] {
        let mut dev = Process::spawn(&mut command);
        assert_eq!(dev.wait_for_line("Taskyard is listening on ").unwrap(), server.address());
        let arguments = if tool == "create_project" { json!({ "name": "kept" }) } else { json!({}) };
        assert_eq!(server.client(key).ok(tool, arguments).await["project"]["name"], "kept");
        dev.signal("TERM");
        dev.wait();
        assert!(http().get(server.url("/healthz")).send().await.is_err());
    }
    let running = std::process::Command::new("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout;
    assert!(!String::from_utf8_lossy(&running).contains(directory.path().to_str().unwrap()));
}
