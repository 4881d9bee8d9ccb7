//! Secrets: random, shown once, and stored only as hashes.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::CredentialId;
use crate::db::{Statement, sql};
use crate::macros::word_enum;
use crate::{App, Timestamp};

word_enum! {
    /// A secret is accepted for its own purpose alone.
    pub enum Purpose {
        Key = "key",
        Access = "access",
        Refresh = "refresh",
        Code = "code",
        Link = "link",
        Session = "session",
    }
}

pub struct Secret {
    pub text: String,
    pub purpose: Purpose,
    pub expires_at: Option<Timestamp>,
}

impl Secret {
    /// The prefix lets a secret scanner find one that has leaked.
    pub fn new(app: &App, purpose: Purpose) -> Self {
        Self { text: format!("ty_{purpose}_{}", random_text(app)), purpose, expires_at: None }
    }

    pub fn until(self, expiry: Timestamp) -> Self {
        Self { expires_at: Some(expiry), ..self }
    }

    pub fn hash(&self) -> String {
        hash(&self.text)
    }

    /// Stores it for a credential, or with none, for the one that the previous statement inserted.
    pub fn store(&self, credential: Option<CredentialId>) -> Statement {
        sql("INSERT INTO secrets (hash, purpose, credential, expires_at)
             VALUES (:hash, :purpose, coalesce(:credential, last_insert_rowid()), :expires_at)")
        .bind(":hash", self.hash())
        .bind(":purpose", self.purpose)
        .bind(":credential", credential)
        .bind(":expires_at", self.expires_at)
    }
}

/// 256 random bits, fit for a URL.
pub fn random_text(app: &App) -> String {
    URL_SAFE_NO_PAD.encode(app.random::<32>())
}

/// Secrets are too random to guess, so a slow hash would add nothing. This is also PKCE's S256.
pub fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

/// Compares in constant time.
pub fn same(one: &str, other: &str) -> bool {
    one.as_bytes().ct_eq(other.as_bytes()).into()
}
