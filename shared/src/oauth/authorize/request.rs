//! An authorization request, in its two halves.

use axum::response::{IntoResponse, Redirect, Response};
use http::header;
use url::Url;

use crate::access::Role;
use crate::oauth::clients::Client;
use crate::oauth::fault::{Fault, Reason};
use crate::oauth::params::Params;
use crate::oauth::{redirect, scope};
use crate::{App, Error, Result, Site, text};

/// Who asks, and where the answer goes. While this is in doubt, errors are shown and never redirected.
pub struct Callback {
    pub client: Client,
    /// As the client spelled it.
    pub uri: String,
    pub url: Url,
    state: Option<String>,
    issuer: Site,
}

impl Callback {
    pub async fn read(app: &App, site: &Site, query: &Params) -> Result<Self> {
        let client = Client::current(app, query.required("client_id")?).await?;
        let uri = match client.redirect_uris.as_slice() {
            [only] => query.get("redirect_uri")?.unwrap_or(only),
            _ => query.required("redirect_uri")?,
        };
        let url = redirect::parse(uri).map_err(Error::invalid)?;
        if !client.redirect_uris.iter().any(|registered| redirect::matches(registered, uri)) {
            let uri = text::excerpt(uri, 100);
            return Err(Error::invalid(format!("The app has not registered the redirect URI {uri:?}.")));
        }
        Ok(Self {
            uri: uri.to_owned(),
            url,
            client,
            state: query.get("state")?.map(str::to_owned),
            issuer: site.clone(),
        })
    }

    pub fn grant(&self, code: &str) -> Response {
        self.send(&[("code", code)])
    }

    pub fn refuse(&self, fault: &Fault) -> Response {
        self.send(&[("error", fault.error.as_str()), ("error_description", &fault.error_description)])
    }

    fn send(&self, answer: &[(&str, &str)]) -> Response {
        let mut url = self.url.clone();
        (url.query_pairs_mut().extend_pairs(answer))
            .extend_pairs(self.state.iter().map(|state| ("state", state)))
            .append_pair("iss", self.issuer.as_str());
        ([(header::CACHE_CONTROL, "no-store")], Redirect::to(url.as_str())).into_response()
    }
}

/// What is asked for.
pub struct Ask {
    pub challenge: String,
    pub role: Option<Role>,
}

impl Ask {
    pub fn read(site: &Site, query: &Params) -> Result<Self, Fault> {
        if query.required("response_type")? != "code" {
            return Err(Reason::UnsupportedResponseType.because("response_type must be code."));
        }
        let challenge = query.required("code_challenge")?;
        if query.get("code_challenge_method")? != Some("S256") || challenge.len() != 43 {
            return Err(
                Reason::InvalidRequest.because("PKCE is required, with the code_challenge_method S256.")
            );
        }
        query.check_resource(site)?;
        Ok(Self { challenge: challenge.to_owned(), role: scope::requested(query.get("scope")?) })
    }
}
