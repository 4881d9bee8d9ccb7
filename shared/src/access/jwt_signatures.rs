//! The signatures that a JWT may carry. `jsonwebtoken`'s own provider also signs, which Taskyard never does,
//! and its private-key code and tables would take the Worker over its size.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::signature::{Error, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use rsa::traits::SignatureScheme;
use rsa::{BoxedUint, Pkcs1v15Sign, Pss, PublicKey};
use sha2::{Digest, Sha256, Sha384, Sha512};

pub(super) static PUBLIC_KEYS_ONLY: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::InvalidAlgorithm.into()),
    verifier_factory: |algorithm, key| Ok(Box::new(Check { algorithm: *algorithm, key: key.clone() })),
    key_utils: KeyUtils::new_unimplemented(),
};

struct Check {
    algorithm: Algorithm,
    key: DecodingKey,
}

impl JwtVerifier for Check {
    fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl Verifier<Vec<u8>> for Check {
    fn verify(&self, message: &[u8], signature: &Vec<u8>) -> Result<(), Error> {
        let point = || self.key.try_get_as_bytes().map_err(|_| Error::new());
        match self.algorithm {
            Algorithm::RS256 => self.rsa(Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message), signature),
            Algorithm::RS384 => self.rsa(Pkcs1v15Sign::new::<Sha384>(), &Sha384::digest(message), signature),
            Algorithm::RS512 => self.rsa(Pkcs1v15Sign::new::<Sha512>(), &Sha512::digest(message), signature),
            Algorithm::PS256 => self.rsa(Pss::<Sha256>::new(), &Sha256::digest(message), signature),
            Algorithm::PS384 => self.rsa(Pss::<Sha384>::new(), &Sha384::digest(message), signature),
            Algorithm::PS512 => self.rsa(Pss::<Sha512>::new(), &Sha512::digest(message), signature),
            Algorithm::ES256 => p256::ecdsa::VerifyingKey::from_sec1_bytes(point()?)?
                .verify(message, &p256::ecdsa::Signature::from_slice(signature)?),
            Algorithm::ES384 => p384::ecdsa::VerifyingKey::from_sec1_bytes(point()?)?
                .verify(message, &p384::ecdsa::Signature::from_slice(signature)?),
            Algorithm::EdDSA => ed25519_dalek::VerifyingKey::try_from(point()?)?
                .verify_strict(message, &ed25519_dalek::Signature::from_slice(signature)?),
            _ => Err(Error::new()),
        }
    }
}

impl Check {
    fn rsa(&self, scheme: impl SignatureScheme, digest: &[u8], signature: &[u8]) -> Result<(), Error> {
        let DecodingKeyKind::RsaModulusExponent { n, e } = self.key.kind() else { return Err(Error::new()) };
        let [modulus, exponent] = [n, e].map(|bytes| BoxedUint::from_be_slice_vartime(bytes));
        Ok(PublicKey::new(modulus, exponent)?.verify(scheme, digest, signature)?)
    }
}
