//! The tokens that `taskyard login` keeps, and their renewal.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use reqwest::RequestBuilder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use taskyard_core::Code;
use tempfile::NamedTempFile;
use url::Url;

use super::faults;

/// A token is renewed this long before its end, so that it outlasts a wait for a task.
const MARGIN: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
pub struct SavedLogin {
    pub url: Url,
    pub client_id: String,
    pub token_endpoint: Url,
    pub revocation_endpoint: Url,
    pub tokens: Tokens,
}

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub refresh_token: String,
    expires_in: u64,
    #[serde(default = "SystemTime::now")]
    received_at: SystemTime,
}

impl SavedLogin {
    pub fn load() -> Result<Option<Self>> {
        let Some(path) = path() else { return Ok(None) };
        let read = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        read.with_context(|| format!("Cannot read the login in {}", path.display()))
    }

    /// Replaces the file in one step with one that only its owner can read.
    pub fn save(&self) -> Result<()> {
        let path = path().context("This user has no home directory to keep a login in.")?;
        let write = || {
            let directory = path.parent().unwrap_or(&path);
            fs::create_dir_all(directory)?;
            let file = NamedTempFile::new_in(directory)?;
            serde_json::to_writer_pretty(&file, self)?;
            file.as_file().sync_all()?;
            anyhow::Ok(file.persist(&path)?)
        };
        write().map(drop).with_context(|| format!("Cannot write {}", path.display()))
    }

    pub fn forget() -> Result<()> {
        Ok(path().map_or(Ok(()), fs::remove_file)?)
    }

    pub fn is_for(&self, url: &Url) -> bool {
        self.url.origin() == url.origin()
    }

    pub(super) async fn access_token(mut self, http: &reqwest::Client) -> Result<String> {
        let age = self.tokens.received_at.elapsed().unwrap_or(Duration::MAX);
        if age >= Duration::from_secs(self.tokens.expires_in).saturating_sub(MARGIN) {
            let form = [
                ("grant_type", "refresh_token"),
                ("refresh_token", &self.tokens.refresh_token),
                ("client_id", &self.client_id),
            ];
            self.tokens = oauth_reply(http.post(self.token_endpoint.clone()).form(&form), &self.url).await?;
            self.save()?;
        }
        Ok(self.tokens.access_token)
    }
}

fn path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("taskyard").join("login.json"))
}

/// Sends a request to one of the server's OAuth endpoints.
pub async fn oauth_reply<T: DeserializeOwned>(
    request: RequestBuilder,
    server: &Url,
) -> taskyard_core::Result<T> {
    let response = request.send().await.map_err(|cause| faults::unreachable(server, cause))?;
    let status = response.status();
    if status.is_server_error() || status == http::StatusCode::TOO_MANY_REQUESTS {
        return Err(faults::unavailable(server, status.as_u16()));
    }
    let body: Value = response.json().await.unwrap_or_default();
    if let Some(cause) = body["error_description"].as_str() {
        return Err(Code::Unauthenticated.because(format!("{cause} Run `taskyard login`.")));
    }
    serde_json::from_value(body)
        .ok()
        .filter(|_| status.is_success())
        .ok_or_else(|| faults::not_taskyard(server))
}
