//! Client authentication at the token endpoint.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;

use crate::access::authorization;
use crate::access::jwt::{self, Claims, Keys};
use crate::access::secret::{hash, same};
use crate::oauth::clients::{Client, Proof, rules_for};
use crate::oauth::fault::{Fault, Reason};
use crate::oauth::params::Params;
use crate::{App, Code, Site};

/// Who a request says that it is from, not yet checked.
pub struct Claim<'a> {
    pub id: String,
    pub secret: Option<String>,
    assertion: Option<&'a str>,
}

impl<'a> Claim<'a> {
    pub fn read(headers: &HeaderMap, form: &'a Params) -> Result<Self, Fault> {
        let assertion = form.get("client_assertion")?;
        let (id, secret) = match authorization(headers, "Basic") {
            Some(encoded) => {
                basic(encoded).ok_or_else(|| invalid("The Authorization header is not valid."))?
            }
            None => {
                let subject =
                    || Some(jsonwebtoken::dangerous::insecure_decode::<Claims>(assertion?).ok()?.claims.sub);
                let id = form.get("client_id")?.map(str::to_owned).or_else(subject);
                (id.unwrap_or_default(), form.get("client_secret")?.map(str::to_owned))
            }
        };
        Ok(Self { id, secret, assertion })
    }

    /// The registered client, once it has proved itself. It never fetches a client's document.
    pub async fn client(&self, app: &App, site: &Site) -> Result<Client, Fault> {
        let client =
            Client::stored(app, &self.id).await?.ok_or_else(|| invalid("The client_id is unknown."))?;
        let proof = &client.proof;
        let proved = match (self.assertion, &self.secret, &proof.secret_hash) {
            (Some(assertion), ..) if proof.jwks.is_some() || proof.jwks_uri.is_some() => {
                self.verify(app, site, proof, assertion).await?
            }
            (_, Some(secret), Some(expected)) => same(&hash(secret), expected),
            _ => proof.public,
        };
        if proved {
            Ok(client)
        } else {
            Err(invalid("The client's secret or assertion is missing or wrong."))
        }
    }

    /// `private_key_jwt` (RFC 7523).
    async fn verify(&self, app: &App, site: &Site, proof: &Proof, assertion: &str) -> Result<bool, Fault> {
        let url = proof.jwks_uri.as_deref().unwrap_or_default();
        let keys = match &proof.jwks {
            Some(keys) => Keys::Given(keys),
            None => {
                let rules = rules_for(url, app.settings.access.allow_private_clients);
                Keys::At(url, rules.map_err(|cause| invalid(format!("The client's key set {cause}.")))?)
            }
        };
        match jwt::verify(app, assertion, keys, &self.id, &[site.url(""), site.url("/token")]).await {
            Err(error) if error.code == Code::Unauthenticated => Err(invalid(error.to_string())),
            outcome => Ok(outcome?.sub == self.id),
        }
    }
}

/// Each half is form-encoded before the two are joined (RFC 6749, section 2.3.1).
fn basic(encoded: &str) -> Option<(String, Option<String>)> {
    let joined = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let (id, secret) = joined.rsplit_once(':')?;
    let decode =
        |half: &str| url::form_urlencoded::parse(half.as_bytes()).next().map(|(text, _)| text.into_owned());
    Some((decode(id)?, decode(secret)))
}

fn invalid(description: impl AsRef<str>) -> Fault {
    Reason::InvalidClient.because(description)
}
