//! An HTTP proxy on loopback that counts requests, and can add a key or spoil the link.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::request::Parts;
use axum::response::Response;
use axum::serve::ListenerExt;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use crate::{Endpoint, http};

/// Apart from any test's own, which is blocked while it starts a server that may already call the proxy.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[derive(Clone, Copy, Default)]
pub enum Link {
    #[default]
    Open,
    /// Adds this much to each round trip.
    Slow(Duration),
    /// Holds a request with these words until a second such has come.
    Pairs(&'static str),
    /// Breaks the connection, and passes nothing on.
    Cut,
    /// Passes a request on, and breaks the connection unless it is a repeat.
    LosesFirstReplies,
}

#[derive(Default)]
struct Rules {
    target: String,
    link: Link,
    key: Option<String>,
    requests: Vec<Bytes>,
    unanswered: HashSet<Bytes>,
}

pub struct Proxy {
    pub endpoint: Endpoint,
    rules: Arc<Mutex<Rules>>,
    task: JoinHandle<()>,
}

impl Proxy {
    /// `target` is an origin.
    pub fn to(target: &str) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let endpoint = Endpoint::at(&listener.local_addr().unwrap().to_string());
        let rules = Arc::new(Mutex::new(Rules { target: target.into(), ..Rules::default() }));
        let router = Router::new().fallback(forward).layer(DefaultBodyLimit::disable());
        let router = router.with_state((rules.clone(), http()));
        let task = RUNTIME.spawn(async {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router).await.unwrap();
        });
        Self { endpoint, rules, task }
    }

    pub fn url(&self) -> String {
        self.endpoint.url("")
    }

    pub fn retarget(&self, target: &str) {
        self.rules.lock().unwrap().target = target.into();
    }

    pub fn set_link(&self, link: Link) {
        self.rules.lock().unwrap().link = link;
    }

    /// For a client that cannot send one itself.
    pub fn add_key(&self, key: &str) {
        self.rules.lock().unwrap().key = Some(key.into());
    }

    /// The bodies of the requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        let bodies = std::mem::take(&mut self.rules.lock().unwrap().requests);
        bodies.iter().map(|body| String::from_utf8_lossy(body).into_owned()).collect()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

type Shared = State<(Arc<Mutex<Rules>>, reqwest::Client)>;

async fn forward(State((rules, client)): Shared, head: Parts, body: Bytes) -> Response {
    let (request, link, loses_reply) = {
        let mut rules = rules.lock().unwrap();
        rules.requests.push(body.clone());
        let loses_reply = matches!(rules.link, Link::LosesFirstReplies)
            && !rules.unanswered.remove(&body)
            && rules.unanswered.insert(body.clone());
        let request = client.request(head.method, format!("{}{}", rules.target, head.uri));
        let request = rules.key.iter().fold(request.headers(head.headers), |it, key| it.bearer_auth(key));
        (request.body(body.clone()), rules.link, loses_reply)
    };
    match link {
        Link::Cut => return broken(),
        Link::Slow(delay) => tokio::time::sleep(delay).await,
        Link::Pairs(words) => {
            let has_words = |body: &&Bytes| String::from_utf8_lossy(body).contains(words);
            let seen = || rules.lock().unwrap().requests.iter().filter(has_words).count();
            while has_words(&&body) && seen() < 2 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        }
        Link::Open | Link::LosesFirstReplies => {}
    }
    match request.send().await {
        Ok(answer) if !loses_reply => axum::http::Response::from(answer).map(Body::new),
        _ => broken(),
    }
}

/// A body that fails makes the server drop the connection.
fn broken() -> Response {
    Response::new(Body::from_stream(futures::stream::iter([Err::<Bytes, _>("broken on purpose")])))
}
