//! The parameters of an OAuth request, from its query or its form.

use url::Url;

use super::fault::{Fault, Reason};
use crate::{Error, Result, Site};

pub struct Params(Vec<(String, String)>);

impl Params {
    /// An empty parameter counts as absent (RFC 6749, section 3.1).
    pub fn parse(encoded: &[u8]) -> Self {
        Self(
            url::form_urlencoded::parse(encoded)
                .into_owned()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Result<Option<&str>> {
        match self.all(name).nth(1) {
            Some(_) => Err(Error::invalid(format!("{name} is given more than once."))),
            None => Ok(self.all(name).next()),
        }
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.get(name)?.ok_or_else(|| Error::invalid(format!("{name} is required.")))
    }

    /// Tokens are good for this server alone, so every `resource` must be on it (RFC 8707).
    pub fn check_resource(&self, site: &Site) -> Result<(), Fault> {
        let ours =
            |resource| Url::parse(resource).is_ok_and(|url| Site::from(&url).as_str() == site.as_str());
        if self.all("resource").all(ours) {
            return Ok(());
        }
        Err(Reason::InvalidTarget.because(format!("This server issues tokens only for {}.", site.as_str())))
    }
}
