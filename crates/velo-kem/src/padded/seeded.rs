//! The same KEM as [`Padded`], for secret keys that hold their seed and so can be stored.
//!
//! [`KeyExport`] gives 64 bytes and cannot fail, and the compact and long layouts do not hold the
//! seed. So a [`SecretKey`] is checked when it is converted, with `TryFrom`.
//!
//! ```
//! use velo_kem::kem::{Decapsulate, Encapsulate, Kem, KeyExport, KeyInit};
//! use velo_kem::BikeL1;
//! use velo_kem::padded::seeded::{DecapsulationKey, Seeded};
//!
//! let (secret_key, public_key) = Seeded::<BikeL1>::generate_keypair();
//! let (ciphertext, sent) = public_key.encapsulate();
//!
//! let stored = secret_key.to_bytes();
//! assert_eq!(DecapsulationKey::<BikeL1>::new(&stored).decapsulate(&ciphertext), sent);
//! ```

use core::marker::PhantomData;

use hybrid_array::sizes;
use kem::{Generate, InvalidKey, Key, KeyExport, KeyInit, KeySizeUser, TryKeyInit};
use rand_core::{CryptoRng, TryCryptoRng};
use velo_cpu::guarded_on_stack;

use super::{Padded, PaddedSizes};
use crate::{Error, ParameterSet, SecretKey};

/// BIKE as a [`kem::Kem`] whose secret keys have [`KeyExport`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seeded<P>(PhantomData<P>);

impl<P: PaddedSizes> kem::Kem for Seeded<P> {
    type DecapsulationKey = DecapsulationKey<P>;
    type EncapsulationKey = EncapsulationKey<P>;
    type SharedKeySize = sizes::U32;
    type CiphertextSize = P::CiphertextSize;
}

/// [`Padded`]'s public key under a second type, since the traits tie each key type to one KEM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncapsulationKey<P: ParameterSet>(pub super::EncapsulationKey<P>);

/// A [`SecretKey`] whose seed is known.
#[derive(Debug)]
pub struct DecapsulationKey<P: ParameterSet> {
    padded: super::DecapsulationKey<P>,
    public: EncapsulationKey<P>,
}

impl<P: PaddedSizes> KeySizeUser for EncapsulationKey<P> {
    type KeySize = P::PublicKeySize;
}

impl<P: PaddedSizes> TryKeyInit for EncapsulationKey<P> {
    fn new(padded: &Key<Self>) -> Result<Self, InvalidKey> {
        super::EncapsulationKey::new(padded).map(Self)
    }
}

impl<P: PaddedSizes> KeyExport for EncapsulationKey<P> {
    fn to_bytes(&self) -> Key<Self> {
        self.0.to_bytes()
    }
}

impl<P: PaddedSizes> kem::Encapsulate for EncapsulationKey<P> {
    type Kem = Seeded<P>;

    fn encapsulate_with_rng<R: CryptoRng + ?Sized>(
        &self,
        rng: &mut R,
    ) -> (kem::Ciphertext<Padded<P>>, kem::SharedKey<Padded<P>>) {
        self.0.encapsulate_with_rng(rng)
    }
}

impl<P: ParameterSet> DecapsulationKey<P> {
    fn of_seeded(padded: super::DecapsulationKey<P>) -> Self {
        Self { public: EncapsulationKey(padded.public.clone()), padded }
    }
}

/// Gives [`Error::SeedUnknown`] for a key that was read from the compact or long layout.
impl<P: ParameterSet> TryFrom<SecretKey<P>> for DecapsulationKey<P> {
    type Error = Error;

    fn try_from(secret: SecretKey<P>) -> Result<Self, Error> {
        if secret.has_seed { Ok(Self::of_seeded(secret.into())) } else { Err(Error::SeedUnknown) }
    }
}

impl<P: ParameterSet> AsRef<SecretKey<P>> for DecapsulationKey<P> {
    fn as_ref(&self) -> &SecretKey<P> {
        &self.padded.secret
    }
}

impl<P: ParameterSet> KeySizeUser for DecapsulationKey<P> {
    type KeySize = sizes::U64;
}

impl<P: ParameterSet> KeyInit for DecapsulationKey<P> {
    fn new(seed: &Key<Self>) -> Self {
        Self::of_seeded(KeyInit::new(seed))
    }
}

/// The seed, which is the caller's to wipe.
impl<P: ParameterSet> KeyExport for DecapsulationKey<P> {
    fn to_bytes(&self) -> Key<Self> {
        let mut seed = Key::<Self>::default();
        guarded_on_stack::<0>(&mut |_| seed.0 = *self.padded.secret.view().seed);
        seed
    }
}

impl<P: ParameterSet> Generate for DecapsulationKey<P> {
    fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
        Generate::try_generate_from_rng(rng).map(Self::of_seeded)
    }
}

impl<P: PaddedSizes> kem::Decapsulator for DecapsulationKey<P> {
    type Kem = Seeded<P>;

    fn encapsulation_key(&self) -> &EncapsulationKey<P> {
        &self.public
    }
}

impl<P: PaddedSizes> kem::Decapsulate for DecapsulationKey<P> {
    fn decapsulate(&self, padded: &kem::Ciphertext<Seeded<P>>) -> kem::SharedKey<Seeded<P>> {
        self.padded.decapsulate(padded)
    }
}
