//! The two standard parts, ML-KEM-768 and X25519, which come from libraries and start each public
//! key and ciphertext. Call everything that takes or gives a secret under the guard.

use alloc::boxed::Box;
use alloc::vec::Vec;

use curve25519_dalek::MontgomeryPoint;
use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use zeroize::Zeroizing;

use crate::Error;

const POINT_BYTES: usize = 32;
pub const PUBLIC_KEY_BYTES: usize = 1184 + POINT_BYTES;
pub const CIPHERTEXT_BYTES: usize = 1088 + POINT_BYTES;

/// ML-KEM's shared secret, and X25519's.
type Secrets = [[u8; 32]; 2];

#[derive(Clone)]
pub struct PublicKeys {
    ml_kem: EncapsulationKey768,
    x25519: MontgomeryPoint,
}

impl PublicKeys {
    /// `bytes` must be [`PUBLIC_KEY_BYTES`] long.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let (ml_kem, x25519) = split(bytes);
        let ml_kem = EncapsulationKey768::new(ml_kem).map_err(|_| Error::MlKemPublicKey)?;
        // The cofactor is 8 on the curve and 4 on its twist.
        let eight = [true, false, false, false];
        if x25519.mul_bits_be(eight.into_iter()).0 == [0; POINT_BYTES] {
            return Err(Error::X25519PublicKey);
        }
        Ok(Self { ml_kem, x25519 })
    }

    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.ml_kem.to_bytes());
        bytes.extend_from_slice(&self.x25519.0);
    }

    /// Appends both ciphertexts to `ciphertext`.
    pub fn encapsulate(
        &self,
        message: &[u8; 32],
        scalar: &[u8; 32],
        ciphertext: &mut Vec<u8>,
    ) -> Secrets {
        let (sealed, secret) = self.ml_kem.encapsulate_deterministic(message.into());
        ciphertext.extend_from_slice(&sealed);
        ciphertext.extend_from_slice(&MontgomeryPoint::mul_base_clamped(*scalar).0);
        [secret.0, self.x25519.mul_clamped(*scalar).0]
    }
}

/// Both keys are on the heap, and wiped on drop.
pub struct SecretKeys {
    ml_kem: Box<DecapsulationKey768>,
    x25519: Box<Zeroizing<[u8; 32]>>,
}

impl SecretKeys {
    // Inlined, its large frame would still be in use below BIKE's key generation.
    #[inline(never)]
    pub fn from_seeds(ml_kem: &[u8; 64], x25519: &[u8; 32]) -> Self {
        Self {
            ml_kem: Box::new(DecapsulationKey768::from_seed((*ml_kem).into())),
            x25519: Box::new(Zeroizing::new(*x25519)),
        }
    }

    pub fn public_keys(&self) -> PublicKeys {
        PublicKeys {
            ml_kem: self.ml_kem.encapsulation_key().clone(),
            x25519: MontgomeryPoint::mul_base_clamped(**self.x25519),
        }
    }

    /// `ciphertext` must be [`CIPHERTEXT_BYTES`] long. A point of small order gives zeros, which is
    /// harmless: the combiner hashes the point, and no honest sender makes one.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Secrets {
        let (sealed, point) = split(ciphertext);
        [self.ml_kem.decapsulate(sealed).0, point.mul_clamped(**self.x25519).0]
    }
}

/// ML-KEM's bytes, and the point after them.
fn split<'a, T: TryFrom<&'a [u8]>>(bytes: &'a [u8]) -> (T, MontgomeryPoint) {
    let parts = bytes
        .split_last_chunk()
        .and_then(|(ml_kem, point)| Some((T::try_from(ml_kem).ok()?, MontgomeryPoint(*point))));
    parts.expect("the caller checked the length")
}
