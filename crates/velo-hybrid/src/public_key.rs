//! Public keys, and encapsulation to them.

use alloc::vec::Vec;
use core::fmt;

use velo_kem::{SharedSecret, hazmat};

use crate::{Error, Level, hashes, scrubbed, standard, system_randomness};

/// A checked public key: ML-KEM's, X25519's and BIKE's, one after the other.
#[derive(Clone)]
pub struct PublicKey<L: Level> {
    bytes: Vec<u8>,
    standard: standard::PublicKeys,
    bike: velo_kem::PublicKey<L>,
}

impl<L: Level> PublicKey<L> {
    /// The length of a public key: 2757 at Level 1, and 4299 at Level 3.
    pub const BYTES: usize = standard::PUBLIC_KEY_BYTES + L::PUBLIC_KEY_BYTES;
    /// The length of a ciphertext: 2693 at Level 1, and 4235 at Level 3.
    pub const CIPHERTEXT_BYTES: usize = standard::CIPHERTEXT_BYTES + L::CIPHERTEXT_BYTES;

    pub(crate) fn join(standard: standard::PublicKeys, bike: velo_kem::PublicKey<L>) -> Self {
        let mut bytes = Vec::with_capacity(Self::BYTES);
        standard.append_to(&mut bytes);
        bytes.extend_from_slice(bike.as_bytes());
        Self { bytes, standard, bike }
    }

    /// Reads and checks a raw public key.
    ///
    /// # Errors
    /// If the length is wrong, or any of the three parts is malformed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Error::check_length("public key", Self::BYTES, bytes.len())?;
        let (standard, bike) = bytes.split_at(standard::PUBLIC_KEY_BYTES);
        Ok(Self {
            standard: standard::PublicKeys::read(standard)?,
            bike: velo_kem::PublicKey::from_bytes(bike).map_err(Error::BikePublicKey)?,
            bytes: bytes.to_vec(),
        })
    }

    /// The bytes to send.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes a fresh secret, and the ciphertext that carries it to this key's owner.
    ///
    /// # Errors
    /// If the operating system gives no random bytes.
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        scrubbed(|| Ok(self.encapsulate_unguarded(&system_randomness()?)))
    }

    /// Encapsulates with the caller's randomness.
    ///
    /// Whoever knows or guesses `seed` has the shared secret. It must be uniformly random, and
    /// used once.
    pub fn encapsulate_with_seed(&self, seed: &[u8; 32]) -> (Vec<u8>, SharedSecret) {
        scrubbed(|| self.encapsulate_unguarded(seed))
    }

    fn encapsulate_unguarded(&self, seed: &[u8; 32]) -> (Vec<u8>, SharedSecret) {
        let (ml_kem_seed, x25519_seed, bike_seed) = hashes::expand(seed, L::LABEL);
        let mut ciphertext = Vec::with_capacity(Self::CIPHERTEXT_BYTES);
        let [ml_kem, x25519] =
            self.standard.encapsulate(&ml_kem_seed, &x25519_seed, &mut ciphertext);
        let (sealed, bike) = hazmat::encapsulate_with_seed(&self.bike, &bike_seed);
        ciphertext.extend_from_slice(sealed.as_bytes());
        let secrets = [&ml_kem, &x25519, bike.as_bytes()];
        let secret = hashes::combine(secrets, &ciphertext, &self.bytes, L::LABEL);
        (ciphertext, secret)
    }
}

impl<L: Level> PartialEq for PublicKey<L> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<L: Level> Eq for PublicKey<L> {}

impl<L: Level> fmt::Debug for PublicKey<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({}, {:02x?}..)", L::LABEL, &self.bytes[..8])
    }
}
