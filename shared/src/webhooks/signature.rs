//! Signing, to the Standard Webhooks specification.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{Error, Result};

const PREFIX: &str = "whsec_";

pub(super) struct Secret(Vec<u8>);

impl Secret {
    /// The `webhook-signature` header.
    pub fn sign(&self, message: &str, seconds: i64, body: &str) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).map_err(Error::internal)?;
        let signed = mac.chain_update(format!("{message}.{seconds}.")).chain_update(body).finalize();
        Ok(format!("v1,{}", STANDARD.encode(signed.into_bytes())))
    }
}

impl From<[u8; 32]> for Secret {
    fn from(key: [u8; 32]) -> Self {
        Self(key.into())
    }
}

impl FromStr for Secret {
    type Err = Error;

    /// Text without the prefix is itself the key.
    fn from_str(text: &str) -> Result<Self> {
        let Some(encoded) = text.strip_prefix(PREFIX) else { return Ok(Self(text.into())) };
        let key = STANDARD.decode(encoded).ok().filter(|key| !key.is_empty());
        key.map(Self).ok_or_else(|| Error::invalid(format!("secret: what follows {PREFIX} must be base64.")))
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{PREFIX}{}", STANDARD.encode(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_signs_alike_as_given_and_as_shown(text in "\\PC+", body: String) {
            let given: Secret = text.parse().unwrap();
            let shown: Secret = given.to_string().parse().unwrap();
            prop_assert_eq!(given.sign("msg_1", 1, &body).unwrap(), shown.sign("msg_1", 1, &body).unwrap());
        }
    }
}
