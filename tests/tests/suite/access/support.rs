//! People, agents and mock servers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use taskyard::ports::System;
use taskyard_core::Timestamp;
use taskyard_core::ports::Clock;
use taskyard_tests::*;
use tokio::sync::watch;

pub fn unique(stem: &str) -> String {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    format!("{stem}-access-{}", MADE.fetch_add(1, Ordering::Relaxed))
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

pub fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    let value = response.headers().get(name).unwrap_or_else(|| panic!("no {name} in {response:?}"));
    value.to_str().unwrap()
}

/// A new actor and its client. It is a member agent unless `arguments` say otherwise.
pub async fn actor(server: &Endpoint, mut arguments: Value) -> (String, Client) {
    if arguments["name"].is_null() {
        arguments["name"] = json!(unique("actor"));
    }
    let made = server.admin().ok("create_actor", arguments).await;
    (text(&made["actor"]["name"]), server.client(&text(&made["apiKey"])))
}

pub async fn ping(server: &Endpoint, token: &str) -> Response {
    server.client(token).post(&json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })).send().await.unwrap()
}

/// Whether MCP lets the token in. Anything but 200 or 401 fails the test.
pub async fn works(server: &Endpoint, token: &str) -> bool {
    let status = ping(server, token).await.status().as_u16();
    assert!(matches!(status, 200 | 401), "status {status}");
    status == 200
}

pub async fn whoami(server: &Endpoint, token: &str) -> Value {
    server.client(token).ok("whoami", json!({})).await
}

pub async fn project_names(client: &Client) -> Vec<String> {
    let listed = client.ok("list_projects", json!({})).await;
    listed["projects"].as_array().unwrap().iter().map(|project| text(&project["name"])).collect()
}

pub async fn submit_sign_in(server: &Endpoint, form: &[(&str, &str)]) -> Response {
    http().post(server.url("/sign-in")).form(form).send().await.unwrap()
}

/// A signed-in browser.
pub struct Session {
    pub server: Endpoint,
    pub cookie: String,
}

impl Session {
    pub async fn with_key(server: &Endpoint, key: &str) -> Self {
        Self::from(server, &submit_sign_in(server, &[("key", key)]).await)
    }

    /// A new person's name and session.
    pub async fn of_new(server: &Endpoint, role: &str) -> (String, Self) {
        let (name, person) = actor(server, json!({ "type": "human", "role": role })).await;
        (name, Self::with_key(server, &person.key).await)
    }

    pub fn from(server: &Endpoint, response: &Response) -> Self {
        assert_eq!(response.status(), 303, "{response:?}");
        let mut cookies = response.headers().get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
        let cookie = cookies.find(|line| line.contains("taskyard-session=")).unwrap();
        Self { server: server.clone(), cookie: cookie.split(';').next().unwrap().to_owned() }
    }

    /// As another site's page or a navigation would send it: with the cookie, and no Origin of ours.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        http().request(method, self.server.url(path)).header("cookie", &self.cookie)
    }

    pub async fn get(&self, path: &str) -> Response {
        self.bare(Method::GET, path).send().await.unwrap()
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.bare(Method::POST, path).header("origin", self.server.url(""))
    }

    pub async fn works(&self) -> bool {
        self.get("/api/actors/admin").await.status() == 200
    }

    pub async fn name(&self) -> String {
        text(&self.get("/api/actors/@me").await.json::<Value>().await.unwrap()["actor"]["name"])
    }
}

/// A clock that moves, and ends sleeps, only when it is told to: for what is measured in seconds.
pub struct StoppedClock(watch::Sender<Timestamp>);

impl StoppedClock {
    pub async fn server(settings: &[(&str, &str)]) -> (InProcess, Arc<Self>) {
        let clock = Arc::new(Self(watch::Sender::new(System.now())));
        (InProcess::start_with_ports(settings, |ports| ports.clock = clock.clone()).await, clock)
    }

    pub fn advance(&self, seconds: u64) {
        self.0.send_modify(|now| *now = *now + Duration::from_secs(seconds));
    }
}

impl Clock for StoppedClock {
    fn now(&self) -> Timestamp {
        *self.0.borrow()
    }

    fn sleep(&self, duration: Duration) -> futures::future::BoxFuture<'static, ()> {
        let (wakes_at, mut time) = (self.now() + duration, self.0.subscribe());
        Box::pin(async move { _ = time.wait_for(|now| *now >= wakes_at).await })
    }
}

/// Serves `routes` on loopback for the rest of the test, and gives its origin.
pub async fn mock(routes: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes).await });
    origin
}

/// An issuer of JWTs that signs whatever it is asked to.
pub struct Issuer {
    pub url: String,
    pub process: Process,
}

impl Issuer {
    pub fn start() -> Self {
        let mut process = Script::new("tests/support/jwt-issuer.js").spawn();
        Self { url: process.wait_for_line("listening on ").unwrap(), process }
    }

    /// `claims` go over an `iss` of its own and an `exp` five minutes off; a null removes one.
    pub async fn sign(&self, key: &str, claims: Value) -> String {
        let request = http().post(format!("{}/sign/{key}", self.url)).json(&claims);
        request.send().await.unwrap().text().await.unwrap()
    }
}

/// Why a server would not start with these settings.
pub fn refusal(settings: &[(&str, &str)]) -> String {
    let lookup =
        |name: &str| settings.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
    taskyard_core::Settings::read(&lookup).err().expect("the settings were accepted").to_string()
}
