//! A webhook receiver on loopback, which answers each request only when the test says how.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use taskyard_tests::*;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub const PRIVATE_ALLOWED: &[(&str, &str)] = &[("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "true")];

pub struct Receiver {
    pub url: String,
    requests: mpsc::UnboundedReceiver<Received>,
}

pub struct Received {
    pub headers: HeaderMap,
    pub body: String,
    answer: Option<oneshot::Sender<StatusCode>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::unbounded_channel();
        let receive = async move |headers, body| {
            let (answer, answered) = oneshot::channel();
            _ = sender.send(Received { headers, body, answer: Some(answer) });
            (answered.await.unwrap_or(StatusCode::SERVICE_UNAVAILABLE), [("Location", "/elsewhere")])
        };
        tokio::spawn(async { axum::serve(listener, Router::new().fallback(receive)).await });
        Self { url, requests }
    }

    /// Makes a webhook that leads here, and gives `create_webhook`'s answer.
    pub async fn subscribe(&self, client: &Client, mut arguments: Value) -> Value {
        arguments["url"] = json!(self.url);
        client.ok("create_webhook", arguments).await
    }

    /// The next request, unanswered.
    pub async fn hold(&mut self) -> Received {
        eventually(async || self.requests.try_recv().ok()).await
    }

    pub async fn answer(&mut self, status: u16) -> Received {
        let mut received = self.hold().await;
        _ = received.answer.take().unwrap().send(StatusCode::from_u16(status).unwrap());
        received
    }

    pub fn is_quiet(&self) -> bool {
        self.requests.is_empty()
    }
}

impl Received {
    pub fn json(&self) -> Value {
        self.body.parse().unwrap()
    }

    pub fn id(&self) -> &str {
        self.headers["webhook-id"].to_str().unwrap()
    }
}

/// The webhook's newest delivery, once it has had this many attempts or more.
pub async fn delivery_after(client: &Client, webhook: &Value, attempts: u64) -> Value {
    let newest = async || {
        client.ok("list_deliveries", json!({ "id": webhook["webhook"]["id"] })).await["deliveries"][0].clone()
    };
    eventually(async || {
        Some(newest().await).filter(|delivery| delivery["attempts"].as_u64() >= Some(attempts))
    })
    .await
}
