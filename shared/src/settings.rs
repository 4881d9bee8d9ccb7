//! Settings. Each has one name: `TASKYARD_PUBLIC_URL` as a variable on either host, `--public-url` as a flag.

use std::fmt::Display;
use std::str::FromStr;

use url::Url;

use crate::{Error, Result, access};

pub struct Setting {
    pub name: &'static str,
    pub help: &'static str,
    /// Keep the value out of help texts and logs.
    pub secret: bool,
    /// A bare flag means `true`.
    pub switch: bool,
}

impl Setting {
    pub const fn new(name: &'static str, help: &'static str) -> Self {
        Self { name, help, secret: false, switch: false }
    }

    pub const fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub const fn switch(self) -> Self {
        Self { switch: true, ..self }
    }
}

const PUBLIC_URL: Setting = Setting::new(
    "TASKYARD_PUBLIC_URL",
    "The address that clients use, such as https://tasks.example.com. Without it only loopback hosts are served",
);
const ALLOWED_ORIGINS: Setting = Setting::new(
    "TASKYARD_ALLOWED_ORIGINS",
    "Other web origins that may call the server, separated by commas",
);
pub const DATABASE_URL: Setting = Setting::new(
    "TASKYARD_DATABASE_URL",
    "A libSQL server or Turso database (libsql://, https:// or http://)",
);
const DATABASE_TOKEN: Setting =
    Setting::new("TASKYARD_DATABASE_TOKEN", "That database's auth token").secret();
const LOG_LEVEL: Setting = Setting::new("TASKYARD_LOG_LEVEL", "error, warn, info (default), debug or trace");
const MAX_TASK_DEPTH: Setting =
    Setting::new("TASKYARD_MAX_TASK_DEPTH", "Levels of subtasks under a task (default 5)");
const PROMPT_LANGUAGE: Setting = Setting::new(
    "TASKYARD_PROMPT_LANGUAGE",
    "The language in which agents are asked to write, such as en or zh-TW",
);
const ENABLE_GUI: Setting =
    Setting::new("TASKYARD_ENABLE_GUI", "false leaves only the sign-in pages").switch();
const ALLOW_PRIVATE_WEBHOOKS: Setting =
    Setting::new("TASKYARD_ALLOW_PRIVATE_WEBHOOKS", "Let webhooks reach private and loopback addresses")
        .switch();

/// Every setting that the core reads.
pub fn all() -> impl Iterator<Item = &'static Setting> {
    const GENERAL: &[Setting] = &[
        PUBLIC_URL,
        ALLOWED_ORIGINS,
        DATABASE_URL,
        DATABASE_TOKEN,
        LOG_LEVEL,
        MAX_TASK_DEPTH,
        PROMPT_LANGUAGE,
        ENABLE_GUI,
        ALLOW_PRIVATE_WEBHOOKS,
    ];
    GENERAL.iter().chain(access::SETTINGS)
}

#[derive(Clone)]
pub struct Settings {
    pub public_url: Option<Url>,
    pub allowed_origins: Vec<String>,
    pub database: Option<DatabaseSettings>,
    pub log_level: tracing::Level,
    pub max_task_depth: u32,
    pub prompt_language: Option<String>,
    pub enable_gui: bool,
    pub allow_private_webhooks: bool,
    pub access: access::Settings,
}

#[derive(Clone)]
pub struct DatabaseSettings {
    pub url: Url,
    pub token: Option<String>,
}

impl Settings {
    pub fn read(lookup: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let source = Source(lookup);
        let origins = source.list(&ALLOWED_ORIGINS).into_iter().map(|text| origin(&ALLOWED_ORIGINS, &text));
        let database_url = source.text(&DATABASE_URL).map(|text| text.replacen("libsql://", "https://", 1));
        Ok(Self {
            public_url: source.text(&PUBLIC_URL).map(|text| origin(&PUBLIC_URL, &text)).transpose()?,
            allowed_origins: origins
                .map(|url| Ok(url?.origin().ascii_serialization()))
                .collect::<Result<_>>()?,
            database: (database_url.map(|text| web_url(&DATABASE_URL, &text)).transpose()?)
                .map(|url| DatabaseSettings { url, token: source.text(&DATABASE_TOKEN) }),
            log_level: source.parse(&LOG_LEVEL)?.unwrap_or(tracing::Level::INFO),
            max_task_depth: source.parse(&MAX_TASK_DEPTH)?.unwrap_or(5),
            prompt_language: source.text(&PROMPT_LANGUAGE),
            enable_gui: source.switch(&ENABLE_GUI)?.unwrap_or(true),
            allow_private_webhooks: source.switch(&ALLOW_PRIVATE_WEBHOOKS)?.unwrap_or(false),
            access: access::Settings::read(&source)?,
        })
    }
}

/// Where settings come from. An empty value counts as none.
pub struct Source<'a>(pub &'a dyn Fn(&str) -> Option<String>);

impl Source<'_> {
    pub fn text(&self, setting: &Setting) -> Option<String> {
        self.0(setting.name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn list(&self, setting: &Setting) -> Vec<String> {
        let text = self.text(setting).unwrap_or_default();
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub fn parse<T: FromStr<Err: Display>>(&self, setting: &Setting) -> Result<Option<T>> {
        self.text(setting).map(|text| text.parse().map_err(|cause| bad(setting, cause))).transpose()
    }

    pub fn switch(&self, setting: &Setting) -> Result<Option<bool>> {
        match self.text(setting).map(|text| text.to_lowercase()).as_deref() {
            None => Ok(None),
            Some("true" | "1" | "on" | "yes") => Ok(Some(true)),
            Some("false" | "0" | "off" | "no") => Ok(Some(false)),
            Some(_) => Err(bad(setting, "it must be true or false")),
        }
    }
}

pub fn bad(setting: &Setting, cause: impl Display) -> Error {
    Error::invalid(format!("{} is not valid: {cause}.", setting.name))
}

pub fn web_url(setting: &Setting, text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| bad(setting, "it must be a URL that starts with https:// or http://"))
}

fn origin(setting: &Setting, text: &str) -> Result<Url> {
    let url = web_url(setting, text)?;
    if url.path() != "/" || url.query().is_some() {
        return Err(bad(setting, "it must be a scheme and a host, with no path"));
    }
    Ok(url)
}
