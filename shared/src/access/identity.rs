//! What other issuers call an actor.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::macros::word_enum;
use crate::text;

word_enum! {
    pub enum Issuer { GitHub = "github", Oidc = "oidc", Jwt = "jwt" }
}

/// An email address, or a subject: github:ID, oidc:SUB or jwt:SUB
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Identity(String);

impl Identity {
    pub fn subject(issuer: Issuer, subject: impl fmt::Display) -> Self {
        Self(format!("{issuer}:{subject}"))
    }

    /// An address has no colon, so a provider cannot pass one off as a subject.
    pub fn email(address: &str) -> Option<Self> {
        let (user, domain) = address.split_once('@')?;
        let plain = |part: &str| !part.is_empty() && !part.contains([':', '@', ' ', ',', '<', '>']);
        // Unicode's case folding would make some distinct addresses equal.
        (plain(user) && plain(domain)).then(|| Self(address.to_ascii_lowercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn domain(&self) -> Option<&str> {
        self.0.split_once('@').filter(|_| !self.0.contains(':')).map(|(_, domain)| domain)
    }
}

impl TryFrom<String> for Identity {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let parsed = match text.split_once(':').map(|(issuer, subject)| (issuer.parse(), subject)) {
            Some((Ok(Issuer::GitHub), id)) => {
                id.parse::<u64>().ok().map(|id| Self::subject(Issuer::GitHub, id))
            }
            Some((Ok(issuer), subject)) if !subject.is_empty() => Some(Self::subject(issuer, subject)),
            _ => Self::email(text),
        };
        parsed.filter(|identity| identity.0.len() <= 320).ok_or_else(|| {
            format!(
                "{:?} is not an email address, github:ID (the account's number), oidc:SUB or jwt:SUB",
                text::excerpt(text, 60)
            )
        })
    }
}

/// An entry of the allow list: one identity, or every address at `@example.com`.
#[derive(Clone)]
pub enum Allowed {
    One(Identity),
    Domain(String),
}

impl Allowed {
    pub fn parse(text: String) -> Result<Self, String> {
        match text.trim_start_matches('*').strip_prefix('@') {
            Some(domain) => Ok(Self::Domain(domain.to_ascii_lowercase())),
            None => text.try_into().map(Self::One),
        }
    }

    pub fn admits(&self, identity: &Identity) -> bool {
        match self {
            Self::One(allowed) => allowed == identity,
            Self::Domain(domain) => identity.domain() == Some(domain),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_admits_its_own_addresses_and_nothing_that_resembles_them() {
        let allowed = Allowed::parse("@Example.com".to_owned()).unwrap();
        let admits = |text: &str| allowed.admits(&text.to_owned().try_into().unwrap());
        assert!(admits("Ana@EXAMPLE.com"));
        for other in
            ["ana@notexample.com", "ana@example.com.test", "ana@a.example.com", "oidc:ana@example.com"]
        {
            assert!(!admits(other), "{other}");
        }
    }

    #[test]
    fn an_address_cannot_pose_as_a_subject_nor_a_login_as_an_id() {
        assert_eq!(Identity::email("oidc:ana@example.com"), None);
        assert!(Identity::try_from("github:octocat".to_owned()).unwrap_err().contains("number"));
    }
}
