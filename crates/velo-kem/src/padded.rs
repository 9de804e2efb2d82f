//! The RustCrypto [`kem`] traits, over public keys and ciphertexts that are padded with zeros.
//!
//! Those traits pass everything as `hybrid-array` arrays, which come in a closed list of sizes.
//! BIKE's are not on it, so each is padded to the next that is:
//!
//! | | Public key | padded | Ciphertext | padded |
//! |---|---|---|---|---|
//! | [`BikeL1`] | 1541 | 1552 | 1573 | 1584 |
//! | [`BikeL3`] | 3083 | 3088 | 3115 | 3120 |
//! | [`BikeL5`] | 5122 | 7237 | 5154 | 7237 |
//!
//! The levels of v5.2 have the same sizes.
//!
//! **Other implementations need the bytes without the padding.** The traits also return the shared
//! secret as a plain array, which is not wiped.
//!
//! ```
//! use velo_kem::kem::{Decapsulate, Encapsulate, Kem};
//! use velo_kem::{BikeL1, padded::Padded};
//!
//! let (secret_key, public_key) = Padded::<BikeL1>::generate_keypair();
//! let (ciphertext, sent) = public_key.encapsulate();
//! assert_eq!(secret_key.decapsulate(&ciphertext), sent);
//! ```
//!
//! To store a secret key through the traits, use [`seeded::Seeded`] in place of [`Padded`].

pub mod seeded;

use core::marker::PhantomData;

use hybrid_array::{Array, ArraySize, sizes};
use kem::{Generate, InvalidKey, Key, KeyExport, KeyInit, KeySizeUser, TryKeyInit};
use rand_core::{CryptoRng, TryCryptoRng};
use velo_cpu::Backend;

use crate::levels::Operation;
use crate::{
    BikeL1, BikeL3, BikeL5, BikeV52L1, BikeV52L3, BikeV52L5, Ciphertext, ParameterSet, PublicKey,
    SecretKey, SharedSecret,
};

/// A parameter set's padded sizes.
pub trait PaddedSizes: ParameterSet {
    /// The padded length of a public key.
    type PublicKeySize: ArraySize;
    /// The padded length of a ciphertext.
    type CiphertextSize: ArraySize;
}

macro_rules! padded_sizes {
    ($($($level:ty),+: $public_key:ident, $ciphertext:ident;)+) => {$($(
        impl PaddedSizes for $level {
            type PublicKeySize = sizes::$public_key;
            type CiphertextSize = sizes::$ciphertext;
        }
    )+)+};
}

padded_sizes! {
    BikeL1, BikeV52L1: U1552, U1584;
    BikeL3, BikeV52L3: U3088, U3120;
    BikeL5, BikeV52L5: U7237, U7237;
}

/// BIKE as a [`kem::Kem`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Padded<P>(PhantomData<P>);

impl<P: PaddedSizes> kem::Kem for Padded<P> {
    type DecapsulationKey = DecapsulationKey<P>;
    type EncapsulationKey = EncapsulationKey<P>;
    type SharedKeySize = sizes::U32;
    type CiphertextSize = P::CiphertextSize;
}

/// A [`PublicKey`] for the `kem` traits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncapsulationKey<P: ParameterSet>(pub PublicKey<P>);

/// A [`SecretKey`] for the `kem` traits, whose key material is the 64-byte seed.
///
/// It has no [`KeyExport`], since it can be made from a key whose seed is not known.
/// [`seeded::DecapsulationKey`] has.
#[derive(Debug)]
pub struct DecapsulationKey<P: ParameterSet> {
    secret: SecretKey<P>,
    public: EncapsulationKey<P>,
}

fn pad<N: ArraySize>(bytes: &[u8]) -> Array<u8, N> {
    Array::from_fn(|i| bytes.get(i).copied().unwrap_or(0))
}

fn is_zero(padding: &[u8]) -> bool {
    padding.iter().all(|&byte| byte == 0)
}

impl<P: PaddedSizes> KeySizeUser for EncapsulationKey<P> {
    type KeySize = P::PublicKeySize;
}

impl<P: PaddedSizes> TryKeyInit for EncapsulationKey<P> {
    fn new(padded: &Key<Self>) -> Result<Self, InvalidKey> {
        let (bytes, padding) = padded.split_at(P::PUBLIC_KEY_BYTES);
        PublicKey::from_bytes(bytes).ok().filter(|_| is_zero(padding)).map(Self).ok_or(InvalidKey)
    }
}

impl<P: PaddedSizes> KeyExport for EncapsulationKey<P> {
    fn to_bytes(&self) -> Key<Self> {
        pad(self.0.as_bytes())
    }
}

impl<P: PaddedSizes> kem::Encapsulate for EncapsulationKey<P> {
    type Kem = Padded<P>;

    fn encapsulate_with_rng<R: CryptoRng + ?Sized>(
        &self,
        rng: &mut R,
    ) -> (kem::Ciphertext<Padded<P>>, kem::SharedKey<Padded<P>>) {
        let (ciphertext, secret) = self.0.encapsulate_with_rng(rng);
        (pad(ciphertext.as_bytes()), (*secret.as_bytes()).into())
    }
}

impl<P: ParameterSet> From<SecretKey<P>> for DecapsulationKey<P> {
    fn from(secret: SecretKey<P>) -> Self {
        Self { public: EncapsulationKey(secret.public_key().clone()), secret }
    }
}

impl<P: ParameterSet> AsRef<SecretKey<P>> for DecapsulationKey<P> {
    fn as_ref(&self) -> &SecretKey<P> {
        &self.secret
    }
}

impl<P: ParameterSet> KeySizeUser for DecapsulationKey<P> {
    type KeySize = sizes::U64;
}

impl<P: ParameterSet> KeyInit for DecapsulationKey<P> {
    fn new(seed: &Key<Self>) -> Self {
        SecretKey::from_seed(&seed.0).into()
    }
}

impl<P: ParameterSet> Generate for DecapsulationKey<P> {
    fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
        SecretKey::generate_seed(|seed| rng.try_fill_bytes(seed)).map(Self::from)
    }
}

impl<P: PaddedSizes> kem::Decapsulator for DecapsulationKey<P> {
    type Kem = Padded<P>;

    fn encapsulation_key(&self) -> &EncapsulationKey<P> {
        &self.public
    }
}

impl<P: PaddedSizes> kem::Decapsulate for DecapsulationKey<P> {
    fn decapsulate(&self, padded: &kem::Ciphertext<Padded<P>>) -> kem::SharedKey<Padded<P>> {
        let (bytes, padding) = padded.split_at(P::CIPHERTEXT_BYTES);
        let mut ciphertext = Ciphertext::<P>::blank();
        ciphertext.0.as_mut().copy_from_slice(bytes);
        if is_zero(padding) {
            return (*self.secret.decapsulate(&ciphertext).as_bytes()).into();
        }
        // Altered padding must be rejected like any other change. A spare bit of c0 sees to it.
        ciphertext.0.as_mut()[P::PUBLIC_KEY_BYTES - 1] |= 0x80;
        let (rejection, mut secret) = (self.secret.decapsulate(&ciphertext), SharedSecret::blank());
        // That rejection depends on neither the padding nor the spare bit, so both are hashed in.
        P::guarded(Operation::Decapsulate(self.secret.decoder()), &mut |scratch| {
            let input = [&rejection.as_bytes()[..], padded];
            P::PARAMETERS.hashes.hash(Backend::selected(), &mut *secret.0, input, scratch);
        });
        (*secret.as_bytes()).into()
    }
}
