//! The settings that decide who gets in.

use std::net::IpAddr;
use std::num::NonZeroU32;

use ipnet::IpNet;
use url::Url;

use super::Role;
use super::identity::Allowed;
use crate::settings::{Setting, Source, bad, web_url};
use crate::{Result, net};

pub const ADMIN_KEY: Setting =
    Setting::new("TASKYARD_ADMIN_KEY", "The first admin's key, 32 characters or more").secret();
pub(super) const NO_AUTH: Setting =
    Setting::new("TASKYARD_NO_AUTH", "Let this machine in as the admin, with no key. Loopback only").switch();
const GUI_AUTH: Setting = Setting::new("TASKYARD_GUI_AUTH", "false is the same as TASKYARD_NO_AUTH").switch();
const RATE_LIMIT: Setting = Setting::new(
    "TASKYARD_RATE_LIMIT",
    "Requests a minute for each credential (default 600000), or off to lift every rate limit",
);
const TRUSTED_PROXIES: Setting = Setting::new(
    "TASKYARD_TRUSTED_PROXIES",
    "Addresses or CIDR blocks whose X-Forwarded-For is believed, separated by commas",
);
const ALLOW_LIST: Setting = Setting::new(
    "TASKYARD_ALLOW_LIST",
    "Upstream accounts that need no invitation: ana@example.com, @example.com, github:ID or oidc:SUB",
);
const ALLOW_LIST_ROLE: Setting =
    Setting::new("TASKYARD_ALLOW_LIST_ROLE", "The role that they start with (default member)");
const GITHUB_CLIENT_ID: Setting =
    Setting::new("TASKYARD_GITHUB_CLIENT_ID", "A GitHub OAuth app, for sign-in");
const GITHUB_CLIENT_SECRET: Setting =
    Setting::new("TASKYARD_GITHUB_CLIENT_SECRET", "That app's secret").secret();
const GITHUB_URL: Setting = Setting::new("TASKYARD_GITHUB_URL", "A GitHub Enterprise Server to use instead");
const OIDC_ISSUER: Setting = Setting::new("TASKYARD_OIDC_ISSUER", "An OpenID Connect issuer, for sign-in");
const OIDC_CLIENT_ID: Setting = Setting::new("TASKYARD_OIDC_CLIENT_ID", "This server's client id there");
const OIDC_CLIENT_SECRET: Setting =
    Setting::new("TASKYARD_OIDC_CLIENT_SECRET", "That client's secret").secret();
const JWT_ISSUER: Setting =
    Setting::new("TASKYARD_JWT_ISSUER", "An issuer whose JWTs are accepted as bearer tokens");
const JWT_AUDIENCE: Setting = Setting::new(
    "TASKYARD_JWT_AUDIENCE",
    "The audience they must name (default: the public URL, or its /mcp)",
);
const JWT_JWKS_URL: Setting =
    Setting::new("TASKYARD_JWT_JWKS_URL", "The issuer's keys (default: found by OpenID discovery)");
const ALLOW_PRIVATE_CLIENTS: Setting = Setting::new(
    "TASKYARD_ALLOW_PRIVATE_CLIENTS",
    "Fetch OAuth clients' metadata from private addresses too, and over http from loopback",
)
.switch();

pub const SETTINGS: &[Setting] = &[
    ADMIN_KEY,
    NO_AUTH,
    GUI_AUTH,
    RATE_LIMIT,
    TRUSTED_PROXIES,
    ALLOW_LIST,
    ALLOW_LIST_ROLE,
    GITHUB_CLIENT_ID,
    GITHUB_CLIENT_SECRET,
    GITHUB_URL,
    OIDC_ISSUER,
    OIDC_CLIENT_ID,
    OIDC_CLIENT_SECRET,
    JWT_ISSUER,
    JWT_AUDIENCE,
    JWT_JWKS_URL,
    ALLOW_PRIVATE_CLIENTS,
];

#[derive(Clone)]
pub struct Settings {
    pub admin_key: Option<String>,
    pub no_auth: bool,
    /// For each credential, a minute. None lifts the limit on addresses too.
    pub(crate) rate_limit: Option<u32>,
    pub(crate) trusted_proxies: Vec<IpNet>,
    pub(crate) allow_list: Vec<Allowed>,
    pub(crate) allow_list_role: Role,
    pub(crate) github: Option<Upstream>,
    pub(crate) oidc: Option<Upstream>,
    pub(crate) jwt: Option<JwtIssuer>,
    pub(crate) allow_private_clients: bool,
}

/// A provider that signs people in, and what it knows this server as.
#[derive(Clone)]
pub struct Upstream {
    pub url: Url,
    pub client_id: String,
    pub client_secret: String,
}

#[derive(Clone)]
pub(crate) struct JwtIssuer {
    /// Exactly as tokens spell it.
    pub name: String,
    pub audience: Option<String>,
    pub keys: Option<Url>,
}

impl Settings {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let admin_key = source.text(&ADMIN_KEY);
        if admin_key.as_ref().is_some_and(|key| key.len() < 32 || !key.is_ascii()) {
            return Err(bad(&ADMIN_KEY, "it must have 32 characters or more, all ASCII"));
        }
        let github_url = source.text(&GITHUB_URL).unwrap_or_else(|| "https://github.com".to_owned());
        Ok(Self {
            admin_key,
            no_auth: source.switch(&NO_AUTH)?.unwrap_or(source.switch(&GUI_AUTH)? == Some(false)),
            rate_limit: match source.text(&RATE_LIMIT) {
                Some(text) if text.eq_ignore_ascii_case("off") => None,
                _ => Some(source.parse(&RATE_LIMIT)?.map_or(600_000, NonZeroU32::get)),
            },
            trusted_proxies: each(source, &TRUSTED_PROXIES, |text| {
                (text.parse::<IpAddr>().map(IpNet::from).or_else(|_| text.parse()))
                    .map_err(|_| format!("{text:?} is not an address or a CIDR block"))
            })?,
            allow_list: each(source, &ALLOW_LIST, Allowed::parse)?,
            allow_list_role: source.parse(&ALLOW_LIST_ROLE)?.unwrap_or(Role::Member),
            github: upstream(
                source,
                [&GITHUB_CLIENT_ID, &GITHUB_CLIENT_SECRET, &GITHUB_URL],
                Some(github_url),
            )?,
            oidc: upstream(
                source,
                [&OIDC_CLIENT_ID, &OIDC_CLIENT_SECRET, &OIDC_ISSUER],
                source.text(&OIDC_ISSUER),
            )?,
            jwt: jwt_issuer(source)?,
            allow_private_clients: source.switch(&ALLOW_PRIVATE_CLIENTS)?.unwrap_or(false),
        })
    }
}

fn each<T>(source: &Source, setting: &Setting, parse: fn(String) -> Result<T, String>) -> Result<Vec<T>> {
    source.list(setting).into_iter().map(|text| parse(text).map_err(|cause| bad(setting, cause))).collect()
}

fn upstream(source: &Source, settings: [&Setting; 3], url: Option<String>) -> Result<Option<Upstream>> {
    let Some(given) = settings.iter().find(|setting| source.text(setting).is_some()) else { return Ok(None) };
    let [id, secret, address] = settings;
    let missing = |setting| bad(setting, format!("{} needs it to be set", given.name));
    Ok(Some(Upstream {
        url: secure_url(address, &url.ok_or_else(|| missing(address))?)?,
        client_id: source.text(id).ok_or_else(|| missing(id))?,
        client_secret: source.text(secret).ok_or_else(|| missing(secret))?,
    }))
}

fn jwt_issuer(source: &Source) -> Result<Option<JwtIssuer>> {
    let keys = source.text(&JWT_JWKS_URL).map(|text| secure_url(&JWT_JWKS_URL, &text)).transpose()?;
    let audience = source.text(&JWT_AUDIENCE);
    match source.text(&JWT_ISSUER) {
        None if keys.is_none() && audience.is_none() => Ok(None),
        None => Err(bad(&JWT_ISSUER, "the other JWT settings need it to be set")),
        Some(name) => {
            if keys.is_none() {
                secure_url(&JWT_ISSUER, &name)?;
            }
            Ok(Some(JwtIssuer { name, audience, keys }))
        }
    }
}

/// Whoever can tamper with an issuer's answers can be anybody.
fn secure_url(setting: &Setting, text: &str) -> Result<Url> {
    let url = web_url(setting, text)?;
    if url.scheme() != "https" && !url.host().is_some_and(|host| net::is_loopback(&host)) {
        return Err(bad(setting, "it must use https"));
    }
    Ok(url)
}
