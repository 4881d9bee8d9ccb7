//! The round trip to an upstream provider, in which this server is the OAuth client.

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use http::request::Parts;
use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType,
};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet, EndpointSet,
    ExtraTokenFields, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, StandardRevocableToken,
    StandardTokenResponse, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Next, SignIn, conclude, github, oidc};
use crate::access::secret::{hash, random_text, same};
use crate::access::settings::Upstream;
use crate::access::{cookies, fetch, sessions};
use crate::macros::word_enum;
use crate::oauth::page::Problem;
use crate::{App, Code, Error, Result, Site, text};

word_enum! {
    pub enum Provider { GitHub = "github", Oidc = "oidc" }
}

pub struct Endpoints {
    pub authorize: Url,
    pub token: Url,
    pub auth_type: AuthType,
    pub scopes: &'static [&'static str],
}

#[derive(Debug, Serialize, Deserialize)]
struct IdToken {
    id_token: Option<String>,
}

impl ExtraTokenFields for IdToken {}

type Client = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdToken, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

impl Provider {
    pub fn settings(self, app: &App) -> Option<&Upstream> {
        match self {
            Self::GitHub => app.settings.access.github.as_ref(),
            Self::Oidc => app.settings.access.oidc.as_ref(),
        }
    }

    pub fn title(self, settings: &Upstream) -> &str {
        match self {
            Self::GitHub => "GitHub",
            Self::Oidc => settings.url.host_str().unwrap_or_default(),
        }
    }

    async fn client<'a>(
        self,
        app: &'a App,
        site: &Site,
    ) -> Result<(&'a Upstream, Client, &'static [&'static str])> {
        let settings = (self.settings(app))
            .ok_or_else(|| Code::NotFound.because(format!("Sign-in through {self} is not set up.")))?;
        let endpoints = match self {
            Self::GitHub => github::endpoints(settings)?,
            Self::Oidc => oidc::endpoints(app, settings).await?,
        };
        let callback = RedirectUrl::new(site.url(format_args!("/sign-in/{self}/callback")));
        let client = oauth2::Client::new(ClientId::new(settings.client_id.clone()))
            .set_client_secret(ClientSecret::new(settings.client_secret.clone()))
            .set_auth_uri(AuthUrl::from_url(endpoints.authorize))
            .set_token_uri(TokenUrl::from_url(endpoints.token))
            .set_auth_type(endpoints.auth_type)
            .set_redirect_uri(callback.map_err(Error::internal)?);
        Ok((settings, client, endpoints.scopes))
    }
}

/// A sign-in under way. It lives in a cookie, so a stranger who starts one costs no write.
struct Attempt {
    verifier: String,
    next: Next,
}

impl Attempt {
    fn to_cookie(&self) -> String {
        format!("{}.{}", self.verifier, URL_SAFE_NO_PAD.encode(&self.next.0))
    }

    fn from_cookie(cookie: &str) -> Option<Self> {
        let (verifier, next) = cookie.split_once('.')?;
        let next = String::from_utf8(URL_SAFE_NO_PAD.decode(next).ok()?).ok()?;
        Some(Self { verifier: verifier.to_owned(), next: next.into() })
    }

    /// Both `state` and `nonce`. It names the provider, so one's answer is no good as another's.
    fn state(&self, provider: Provider) -> String {
        hash(&format!("{provider} {}", self.verifier))
    }
}

pub(super) async fn leave(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    Path(provider): Path<Provider>,
    Query(given): Query<SignIn>,
) -> Result<Response, Problem> {
    let (_, client, scopes) = provider.client(&app, &site).await?;
    let attempt = Attempt { verifier: random_text(&app), next: given.next };
    let challenge =
        PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(attempt.verifier.clone()));
    let (url, _) = (client.authorize_url(|| CsrfToken::new(attempt.state(provider))))
        .add_scopes(scopes.iter().map(|scope| Scope::new((*scope).to_owned())))
        .add_extra_param("nonce", attempt.state(provider))
        .set_pkce_challenge(challenge)
        .url();
    Ok(([cookies::UPSTREAM.set(&site, &attempt.to_cookie())], Redirect::to(url.as_str())).into_response())
}

#[derive(Deserialize)]
pub(super) struct Answer {
    #[serde(default)]
    state: String,
    code: Option<String>,
    #[serde(default)]
    error: String,
}

pub(super) async fn come_back(
    State(app): State<App>,
    Extension(site): Extension<Site>,
    Path(provider): Path<Provider>,
    Query(answer): Query<Answer>,
    request: Parts,
) -> Result<Response, Problem> {
    let attempt = (cookies::UPSTREAM.read(&request).and_then(|cookie| Attempt::from_cookie(&cookie)))
        .filter(|attempt| same(&attempt.state(provider), &answer.state))
        .ok_or_else(|| Error::invalid("This sign-in took too long, or was begun in another browser."))?;
    let session = sign_in(&app, &site, provider, &attempt, answer).await;
    Ok((AppendHeaders([cookies::UPSTREAM.clear(&site)]), conclude(&app, &site, &attempt.next, session))
        .into_response())
}

async fn sign_in(
    app: &App,
    site: &Site,
    provider: Provider,
    attempt: &Attempt,
    answer: Answer,
) -> Result<String> {
    let code = answer.code.ok_or_else(|| {
        Code::Unauthenticated
            .because(format!("The provider did not sign you in: {}.", text::excerpt(&answer.error, 60)))
    })?;
    let (settings, client, _) = provider.client(app, site).await?;
    let transport = Transport(app.clone());
    let tokens = (client.exchange_code(AuthorizationCode::new(code)))
        .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()))
        .request_async(&transport)
        .await
        .map_err(|cause| fetch::unavailable(client.token_uri(), cause))?;
    let access_token = tokens.access_token().secret();
    let account = match provider {
        Provider::GitHub => github::account(app, settings, access_token).await?,
        Provider::Oidc => {
            let id_token = tokens.extra_fields().id_token.as_deref().unwrap_or_default();
            oidc::account(app, settings, access_token, id_token, &attempt.state(provider)).await?
        }
    };
    sessions::start_with_account(app, &account).await
}

/// The HTTP port, as the `oauth2` crate wants it.
struct Transport(App);

impl<'c> oauth2::AsyncHttpClient<'c> for Transport {
    type Error = crate::ports::HttpError;
    type Future = futures::future::BoxFuture<'c, Result<oauth2::HttpResponse, Self::Error>>;

    fn call(&'c self, request: oauth2::HttpRequest) -> Self::Future {
        Box::pin(async move {
            Ok(fetch::send(&self.0, request.map(Bytes::from), fetch::CONFIGURED).await?.map(Vec::from))
        })
    }
}
