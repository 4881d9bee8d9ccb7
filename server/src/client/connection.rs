//! Which server a command talks to, and as whom.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use taskyard_core::Code;
use taskyard_core::access::ADMIN_KEY;
use taskyard_core::catalog::Toolset;
use url::Url;

use super::saved_login::SavedLogin;
use super::{Client, Credential};
use crate::data_dir::DataDir;

const DEFAULT_URL: &str = "http://127.0.0.1:8374";

/// The key has no flag, because other users can read a command line.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Connection {
    /// The server, whose key is read from TASKYARD_API_KEY (default: the saved login's, or this machine's)
    #[arg(long, env = "TASKYARD_URL", value_parser = web_address, help_heading = "Connection")]
    pub url: Option<Url>,
    /// The data directory of the server on this machine
    #[arg(long, env = "TASKYARD_DATA_DIR", value_name = "DIR", help_heading = "Connection")]
    pub data_dir: Option<PathBuf>,
}

impl Connection {
    /// Sends nothing yet.
    pub fn client(&self) -> Result<Client> {
        let (url, credential) = self.resolve()?;
        Ok(Client::new(url, credential)?.listing(Toolset::All))
    }

    /// A stored credential goes only to the server that it belongs to.
    pub fn resolve(&self) -> Result<(Url, Credential)> {
        let data_dir = DataDir::locate(self.data_dir.clone()).ok();
        let local = data_dir.as_ref().and_then(DataDir::server_url);
        let login = if self.data_dir.is_some() && self.url.is_none() { None } else { SavedLogin::load()? };
        let url = match self.url.as_ref().or(login.as_ref().map(|login| &login.url)).or(local.as_ref()) {
            Some(url) => url.clone(),
            None if self.data_dir.is_some() => bail!(Code::Unavailable.because(
                "No server is running on that data directory. Start one with `taskyard serve`, or set TASKYARD_URL."
            )),
            None => Url::parse(DEFAULT_URL)?,
        };
        let credential = match (variable("TASKYARD_API_KEY"), data_dir) {
            (Some(key), _) => Credential::Key(key),
            _ if login.is_some_and(|login| login.is_for(&url)) => Credential::Login,
            (None, Some(data_dir)) if local.is_some_and(|local| local.origin() == url.origin()) => {
                let key =
                    variable(ADMIN_KEY.name).map_or_else(|| data_dir.admin_key(), |key| Ok(Some(key)))?;
                key.map_or(Credential::None, Credential::LocalAdmin)
            }
            _ => Credential::None,
        };
        Ok((url, credential))
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(crate) fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address that starts with https:// or http://")
}
