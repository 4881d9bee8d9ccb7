//! Client ID metadata documents: a client whose id is the URL of its own description.

use std::time::Duration;

use bytes::Bytes;
use http::{Response, StatusCode, header};
use serde::Deserialize;
use url::Url;

use super::{Client, Proof, Source, display_name};
use crate::access::fetch;
use crate::access::jwt::KeySet;
use crate::oauth::redirect;
use crate::ports::HttpRules;
use crate::time::minutes;
use crate::{App, Error, Result, net, text};

const SHORTEST_LIFE: Duration = minutes(5);
const LONGEST_LIFE: Duration = minutes(24 * 60);

#[derive(Deserialize)]
struct Document {
    client_id: String,
    client_name: Option<String>,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
    jwks_uri: Option<String>,
    jwks: Option<KeySet>,
}

/// Fetches and stores the document. Some hosts refuse cloud addresses now and then, so the last good copy
/// stands in, unless the document was withdrawn.
pub(super) async fn refresh(app: &App, id: &str, last_good: Option<Client>) -> Result<Client> {
    let unusable =
        |cause| Error::invalid(format!("The app's document, {}, {cause}.", text::excerpt(id, 200)));
    let rules = rules_for(id, app.settings.access.allow_private_clients).map_err(unusable)?;
    let response =
        fetch::get(app, id, None, rules).await.map_err(|cause| format!("is out of reach: {cause}"));
    let withdrawn = (response.as_ref())
        .is_ok_and(|response| matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::GONE));
    let client = match (response.and_then(|response| read(app, id, &response)), last_good) {
        (Ok(client), _) => client,
        (Err(_), Some(client)) if !withdrawn => {
            Client { stale_at: Some(app.now() + SHORTEST_LIFE), ..client }
        }
        (Err(cause), _) => return Err(unusable(cause)),
    };
    app.write(client.store(app)).await?;
    Ok(client)
}

/// How to fetch a URL that a stranger chose, if at all. The port checks the address that it connects to.
pub fn rules_for(address: &str, allow_private: bool) -> Result<HttpRules, String> {
    let url = Url::parse(address).map_err(|_| "is not at a URL")?;
    let host = url.host().ok_or("is at no host")?;
    let plain = url.as_str() == address && url.username().is_empty() && url.password().is_none();
    if !plain || url.path() == "/" || url.fragment().is_some() || address.len() > 512 {
        Err("must be at a plain URL with a path".to_owned())
    } else if url.scheme() != "https" && !(allow_private && url.scheme() == "http" && net::is_loopback(&host))
    {
        Err("must be served over https".to_owned())
    } else if !allow_private && !net::may_be_public(&host) {
        Err("must be at a public address".to_owned())
    } else {
        Ok(HttpRules {
            timeout: Duration::from_secs(5),
            max_response_bytes: 16 * 1024,
            public_only: !allow_private,
        })
    }
}

fn read(app: &App, id: &str, response: &Response<Bytes>) -> Result<Client, String> {
    if response.status() != StatusCode::OK {
        return Err(format!("is answered with status {}", response.status().as_u16()));
    }
    let mut document: Document =
        serde_json::from_slice(response.body()).map_err(|cause| format!("is not valid: {cause}"))?;
    if document.client_id != id {
        return Err("names another client_id".to_owned());
    }
    document.redirect_uris.retain(|uri| redirect::parse(uri).is_ok());
    let usual = document.token_endpoint_auth_method.as_deref().unwrap_or("none");
    let uses = |method| {
        usual == method || document.token_endpoint_auth_methods_supported.iter().any(|it| it == method)
    };
    if !uses("none") && !uses("private_key_jwt") {
        return Err("must use the token_endpoint_auth_method none or private_key_jwt".to_owned());
    }
    Ok(Client {
        proof: Proof {
            public: uses("none"),
            secret_hash: None,
            jwks_uri: document.jwks_uri,
            jwks: document.jwks,
        },
        client_id: document.client_id,
        source: Source::Document,
        name: display_name(document.client_name.as_deref()),
        redirect_uris: document.redirect_uris,
        stale_at: Some(app.now() + max_age(response).unwrap_or_default().clamp(SHORTEST_LIFE, LONGEST_LIFE)),
    })
}

fn max_age(response: &Response<Bytes>) -> Option<Duration> {
    let mut directives = response.headers().get(header::CACHE_CONTROL)?.to_str().ok()?.split(',');
    directives.find_map(|each| each.trim().strip_prefix("max-age=")?.parse().ok()).map(Duration::from_secs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_public_https_urls_are_fetched() {
        assert!(rules_for("https://app.example/client.json", false).unwrap().public_only);
        let refused = "http://app.example/c https://app.example/ https://app.example/a/../c https://u@app.example/c \
            https://app.example/c#x https://localhost/c https://127.0.0.1/c https://10.0.0.1/c https://[::1]/c \
            https://169.254.1.1/c https://2130706433/c file:///c";
        for address in refused.split_whitespace() {
            assert!(rules_for(address, false).is_err(), "{address}");
        }
    }

    #[test]
    fn private_clients_may_use_http_on_loopback_alone() {
        assert!(!rules_for("http://127.0.0.1:9/c", true).unwrap().public_only);
        assert!(rules_for("http://10.0.0.1/c", true).is_err());
    }
}
