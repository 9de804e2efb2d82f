//! Secret keys, and decapsulation with them.

use alloc::boxed::Box;
use core::fmt;

use velo_kem::{Ciphertext, SharedSecret};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::{Error, Level, PublicKey, hashes, scrubbed, standard, system_randomness};

/// A secret key, which is stored as a seed of 64 bytes.
///
/// It is wiped on drop, and not shown by `Debug`.
pub struct SecretKey<L: Level>(Box<Parts<L>>);

struct Parts<L: Level> {
    seed: Zeroizing<[u8; 64]>,
    standard: standard::SecretKeys,
    bike: velo_kem::SecretKey<L>,
    public: PublicKey<L>,
}

impl<L: Level> SecretKey<L> {
    /// Makes a key with randomness from the operating system.
    ///
    /// # Errors
    /// If the operating system gives no random bytes.
    pub fn generate() -> Result<Self, Error> {
        scrubbed(|| Ok(Self::from_seed_unguarded(&system_randomness()?)))
    }

    /// The key that a seed stands for. The seed must be uniformly random, and is as secret as the key.
    pub fn from_seed(seed: &[u8; 64]) -> Self {
        scrubbed(|| Self::from_seed_unguarded(seed))
    }

    fn from_seed_unguarded(seed: &[u8; 64]) -> Self {
        let (ml_kem_seed, x25519_seed, bike_seed) = hashes::expand(seed, L::LABEL);
        let standard = standard::SecretKeys::from_seeds(&ml_kem_seed, &x25519_seed);
        let bike = velo_kem::SecretKey::from_seed(&bike_seed);
        let public = PublicKey::join(standard.public_keys(), bike.public_key().clone());
        Self(Box::new(Parts { seed: Zeroizing::new(*seed), standard, bike, public }))
    }

    /// The bytes to store. Copies of them are the caller's to wipe.
    pub fn seed(&self) -> &[u8; 64] {
        &self.0.seed
    }

    /// The public half.
    pub fn public_key(&self) -> &PublicKey<L> {
        &self.0.public
    }

    /// Recovers the sender's secret. A bad ciphertext of the right length gives an unrelated one,
    /// in the same time.
    ///
    /// # Errors
    /// If the length is not [`PublicKey::CIPHERTEXT_BYTES`].
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Error::check_length("ciphertext", PublicKey::<L>::CIPHERTEXT_BYTES, ciphertext.len())?;
        let (standard, bike) = ciphertext.split_at(standard::CIPHERTEXT_BYTES);
        Ok(scrubbed(|| {
            let [ml_kem, x25519] = self.0.standard.decapsulate(standard);
            let bike = Ciphertext::from_bytes(bike).expect("the length was checked");
            let bike = self.0.bike.decapsulate(&bike);
            let secrets = [&ml_kem, &x25519, bike.as_bytes()];
            hashes::combine(secrets, ciphertext, self.0.public.as_bytes(), L::LABEL)
        }))
    }
}

impl<L: Level> ZeroizeOnDrop for SecretKey<L> {}

impl<L: Level> fmt::Debug for SecretKey<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({}, <redacted>)", L::LABEL)
    }
}
