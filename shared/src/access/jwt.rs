//! Verifying JWTs: bearer tokens from the configured issuer, ID tokens and client assertions.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::fetch;
use super::identity::{Identity, Issuer};
use super::jwt_signatures::PUBLIC_KEYS_ONLY;
use super::lookup::{self, Bearer};
use super::settings::JwtIssuer;
use crate::db::sql;
use crate::ports::HttpRules;
use crate::{App, Code, Error, Result, Site, Timestamp};

/// How far an issuer's clock may be from ours.
const LEEWAY_SECONDS: f64 = 30.0;

pub(super) fn is_jwt(token: &str) -> bool {
    jsonwebtoken::decode_header(token).is_ok()
}

pub(super) async fn bearer(app: &App, site: &Site, issuer: &JwtIssuer, token: &str) -> Result<Bearer> {
    let keys = match &issuer.keys {
        Some(url) => url.to_string(),
        None => discover(app, &issuer.name).await?.jwks_uri,
    };
    let audiences = match &issuer.audience {
        Some(audience) => vec![audience.clone()],
        None => ["", "/", "/mcp"].map(|path| site.url(path)).into(),
    };
    let keys = Keys::At(&keys, fetch::CONFIGURED);
    let claims = verify(app, token, keys, &issuer.name, &audiences).await?;
    let identity = Identity::subject(Issuer::Jwt, &claims.sub);
    let find =
        sql("SELECT actor FROM identities WHERE identity = :identity").bind(":identity", identity.as_str());
    let mut bearer = (lookup::by_actor(app, find).await?)
        .ok_or_else(|| invalid(format!("no active actor has the identity {:?}", identity.as_str())))?;
    bearer.expires_at = Some(claims.expires_at());
    Ok(bearer)
}

/// An OpenID provider's configuration. One that only issues tokens for machines has no endpoints.
#[derive(Deserialize)]
pub struct Discovery {
    pub issuer: String,
    pub jwks_uri: String,
    pub authorization_endpoint: Option<url::Url>,
    pub token_endpoint: Option<url::Url>,
    pub userinfo_endpoint: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

pub async fn discover(app: &App, issuer: &str) -> Result<Discovery> {
    let issuer = issuer.trim_end_matches('/');
    let url = format!("{issuer}/.well-known/openid-configuration");
    let found: Discovery = fetch::cached(app, &url, fetch::USUAL_AGE, fetch::CONFIGURED).await?;
    if found.issuer.trim_end_matches('/') != issuer {
        return Err(fetch::unavailable(&url, format_args!("it names another issuer, {}", found.issuer)));
    }
    Ok(found)
}

/// Keys stay JSON until one is needed, so that a kind we do not know spoils none of the others.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
pub struct KeySet {
    keys: Vec<Value>,
}

pub enum Keys<'a> {
    At(&'a str, HttpRules),
    Given(&'a KeySet),
}

#[derive(Deserialize)]
pub struct Claims {
    pub sub: String,
    exp: f64,
    nbf: Option<f64>,
    #[serde(flatten)]
    pub others: serde_json::Map<String, Value>,
}

impl Claims {
    fn expires_at(&self) -> Timestamp {
        at(self.exp + LEEWAY_SECONDS)
    }
}

/// Checks the signature, issuer, audience and times.
pub async fn verify(
    app: &App,
    token: &str,
    keys: Keys<'_>,
    issuer: &str,
    audiences: &[String],
) -> Result<Claims> {
    let header = jsonwebtoken::decode_header(token).map_err(invalid)?;
    let candidates = keys.matching(app, &header).await?;
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(&["iss", "aud", "sub"]);
    validation.set_issuer(&[issuer]);
    validation.set_audience(audiences);
    // The library would read the system's clock.
    validation.validate_exp = false;
    _ = PUBLIC_KEYS_ONLY.install_default();
    let outcomes = candidates.iter().map(|key| jsonwebtoken::decode::<Claims>(token, key, &validation));
    let outcome = outcomes.reduce(Result::or).ok_or_else(|| invalid("its issuer has no such key"))?;
    let (claims, now) = (outcome.map_err(invalid)?.claims, app.now());
    if claims.expires_at() <= now {
        return Err(invalid("it has expired"));
    }
    if claims.nbf.is_some_and(|start| now < at(start - LEEWAY_SECONDS)) {
        return Err(invalid("its time has not come"));
    }
    Ok(claims)
}

impl Keys<'_> {
    async fn matching(&self, app: &App, header: &Header) -> Result<Vec<DecodingKey>> {
        let (url, rules) = match *self {
            Self::Given(set) => return Ok(set.matching(header)),
            Self::At(url, rules) => (url, rules),
        };
        let known = fetch::cached::<KeySet>(app, url, fetch::USUAL_AGE, rules).await?.matching(header);
        if !known.is_empty() {
            return Ok(known);
        }
        // The issuer may have just rotated its keys.
        Ok(fetch::cached::<KeySet>(app, url, fetch::SOONEST, rules).await?.matching(header))
    }
}

impl KeySet {
    /// The public keys that could have signed. A shared secret in a published set would be no secret.
    fn matching(&self, header: &Header) -> Vec<DecodingKey> {
        (self.keys.iter())
            .filter(|key| key["use"] != "enc" && header.kid.as_ref().is_none_or(|id| key["kid"] == *id))
            .filter_map(|key| DecodingKey::from_jwk(&Jwk::deserialize(key).ok()?).ok())
            .filter(|key| {
                key.family() != AlgorithmFamily::Hmac && key.family().algorithms().contains(&header.alg)
            })
            .take(4)
            .collect()
    }
}

fn at(seconds: f64) -> Timestamp {
    Timestamp::from_millis((seconds * 1000.0) as i64)
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Code::Unauthenticated.because(format!("The JWT is not accepted: {cause}."))
}
