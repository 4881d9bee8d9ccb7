//! What a client shows to the server.

use taskyard_core::{Code, Error, Result};
use url::Url;

use super::faults::origin;

pub enum Credential {
    /// Enough for a server that runs with `--no-auth`.
    None,
    Key(String),
    /// The admin key of the server on this machine.
    LocalAdmin(String),
}

impl Credential {
    pub(super) async fn token(&self, _http: &reqwest::Client) -> Result<Option<String>> {
        match self {
            Self::None => Ok(None),
            Self::Key(key) | Self::LocalAdmin(key) => Ok(Some(key.clone())),
        }
    }

    pub(super) fn refused(&self, url: &Url) -> Error {
        let problem = match self {
            Self::None => "needs a credential. Set TASKYARD_API_KEY, or run `taskyard login`",
            Self::Key(_) => "does not accept TASKYARD_API_KEY: it is mistyped, expired or revoked",
            Self::LocalAdmin(_) => "does not accept this machine's admin key. Set TASKYARD_API_KEY",
        };
        Code::Unauthenticated.because(format!("{} {problem}.", origin(url)))
    }
}
