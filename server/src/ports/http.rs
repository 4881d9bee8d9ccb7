//! Outgoing HTTP.

use std::error::Error;
use std::net::SocketAddr;

use async_trait::async_trait;
use bytes::Bytes;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, redirect};
use taskyard_core::net;
use taskyard_core::ports::{Http, HttpError, HttpRules};
use tokio::sync::OnceCell;

/// Every reqwest client of this program starts here, since rustls needs to be told its cryptography.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
pub fn client_builder() -> ClientBuilder {
    _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("taskyard/", env!("CARGO_PKG_VERSION")))
}

/// Its clients are made on first use: loading the system's certificates would slow every start.
#[derive(Default)]
pub struct HttpClient {
    anywhere: OnceCell<Client>,
    public: OnceCell<Client>,
}

impl HttpClient {
    async fn client(&self, public_only: bool) -> reqwest::Result<&Client> {
        let builder = || client_builder().redirect(redirect::Policy::none());
        if public_only {
            // A proxy would resolve the name itself, out of the resolver's sight.
            self.public
                .get_or_try_init(async || builder().no_proxy().dns_resolver(PublicResolver).build())
                .await
        } else {
            self.anywhere.get_or_try_init(async || builder().build()).await
        }
    }
}

#[async_trait]
impl Http for HttpClient {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        rules: HttpRules,
    ) -> Result<http::Response<Bytes>, HttpError> {
        let mut request = reqwest::Request::try_from(request).map_err(explain)?;
        // A literal address never reaches the resolver.
        if rules.public_only && !request.url().host().is_some_and(|host| net::may_be_public(&host)) {
            return Err(HttpError::NotPublic);
        }
        *request.timeout_mut() = Some(rules.timeout);
        let client = self.client(rules.public_only).await.map_err(explain)?;
        let mut answer = client.execute(request).await.map_err(explain)?;
        let mut body = Vec::new();
        while let Some(chunk) = answer.chunk().await.map_err(explain)? {
            if body.len() + chunk.len() > rules.max_response_bytes {
                return Err(HttpError::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(http::Response::from(answer).map(|_| body.into()))
    }
}

/// The connection goes to an address that was checked, so a name cannot change in between.
struct PublicResolver;

impl Resolve for PublicResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            Ok(Box::new(all_public(found.collect())?.into_iter()) as Addrs)
        })
    }
}

fn all_public(addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, HttpError> {
    let public = addresses.iter().all(|address| net::is_public(address.ip()));
    if public { Ok(addresses) } else { Err(HttpError::NotPublic) }
}

/// Names the root cause, and never the URL, which may hold a secret.
fn explain(error: reqwest::Error) -> HttpError {
    if error.is_timeout() {
        return HttpError::TimedOut;
    }
    let error = error.without_url();
    let mut root: &(dyn Error + 'static) = &error;
    while let Some(source) = root.source() {
        root = source;
    }
    if root.is::<HttpError>() { HttpError::NotPublic } else { HttpError::Failed(root.to_string()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_private_address_among_a_names_answers_refuses_it() {
        let addresses = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect();
        assert!(all_public(addresses(&["1.1.1.1:0", "[2606:4700::1]:0"])).is_ok());
        assert!(all_public(addresses(&["1.1.1.1:0", "10.0.0.1:0"])).is_err());
    }
}
