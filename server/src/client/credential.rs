//! What a client shows to the server.

use taskyard_core::{Code, Error, Result};
use url::Url;

use super::faults::origin;
use super::saved_login::SavedLogin;

pub enum Credential {
    /// Enough for a server that runs with `--no-auth`.
    None,
    Key(String),
    /// The admin key of the server on this machine.
    LocalAdmin(String),
    /// Read afresh for each call, because any process may have rotated its tokens.
    Login,
}

impl Credential {
    pub(super) async fn token(&self, http: &reqwest::Client, url: &Url) -> Result<Option<String>> {
        match self {
            Self::None => Ok(None),
            Self::Key(key) | Self::LocalAdmin(key) => Ok(Some(key.clone())),
            Self::Login => {
                let typed = |fault: anyhow::Error| {
                    fault
                        .downcast()
                        .unwrap_or_else(|fault| Code::ExecutionFailed.because(format!("{fault:#}")))
                };
                let login = SavedLogin::load().map_err(typed)?.filter(|login| login.is_for(url));
                login.ok_or_else(|| self.refused(url))?.access_token(http).await.map(Some).map_err(typed)
            }
        }
    }

    pub(super) fn refused(&self, url: &Url) -> Error {
        let problem = match self {
            Self::None => "needs a credential. Set TASKYARD_API_KEY, or run `taskyard login`",
            Self::Key(_) => "does not accept TASKYARD_API_KEY: it is mistyped, expired or revoked",
            Self::LocalAdmin(_) => "does not accept this machine's admin key. Set TASKYARD_API_KEY",
            Self::Login => "no longer accepts the saved login. Run `taskyard login`",
        };
        Code::Unauthenticated.because(format!("{} {problem}.", origin(url)))
    }
}
