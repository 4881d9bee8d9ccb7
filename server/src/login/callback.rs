//! The loopback address to which the browser brings the answer.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::RawQuery;
use axum::routing::get;
use http::{StatusCode, header};
use taskyard_core::Code;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub(super) struct Callback {
    pub uri: String,
    listener: TcpListener,
}

impl Callback {
    pub async fn listen() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.context("Cannot listen on a loopback port")?;
        Ok(Self { uri: format!("http://{}/callback", listener.local_addr()?), listener })
    }

    /// Waits for the answer that carries `state`. Any web page can send others, and they change nothing.
    pub async fn code(self, state: String) -> Result<String> {
        let (answers, mut inbox) = mpsc::unbounded_channel();
        let receive = async move |RawQuery(query): RawQuery| {
            let query = query.unwrap_or_default();
            let mut answer: HashMap<_, _> =
                url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
            let page = if answer.get("state") == Some(&state) {
                _ = answers.send(answer.remove("code").ok_or_else(|| answer.remove("error_description")));
                (StatusCode::OK, "The command line has your answer. You can close this tab.")
            } else {
                (StatusCode::BAD_REQUEST, "This is not the answer that the command line is waiting for.")
            };
            (page.0, [(header::CONNECTION, "close")], page.1)
        };
        // It serves until the program ends, which leaves the page time to reach the browser.
        tokio::spawn(
            axum::serve(self.listener, Router::new().route("/callback", get(receive))).into_future(),
        );
        let answer = timeout(PATIENCE, inbox.recv()).await.ok().flatten();
        let answer = answer.context("Nobody approved the login within 15 minutes.")?;
        let refused = |cause: Option<String>| format!("The login was refused. {}", cause.unwrap_or_default());
        Ok(answer.map_err(|cause| Code::PermissionDenied.because(refused(cause)))?)
    }
}
