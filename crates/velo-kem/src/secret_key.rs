//! Secret keys, reusable and single-use, and decapsulation with them.

use core::convert::Infallible;
use core::fmt;

use rand_core::CryptoRng;
use velo_cpu::guarded_on_stack;
use zeroize::ZeroizeOnDrop;

use crate::bike::{self, Decapsulation, Key, KeyMut, ParityCheck, layout};
use crate::levels::Operation;
use crate::secret::{Blank, Secret};
use crate::{Ciphertext, Error, KeyDecoder, Layout, ParameterSet, PublicKey, SharedSecret};

/// A secret key that can be stored, and used more than once.
///
/// BIKE v5.1 claims security only for keys that are used once, since a decoding failure tells an
/// attacker about the key and the failure rate is extrapolated. Prefer [`EphemeralKey`].
///
/// It is wiped on drop, and not shown by `Debug`.
pub struct SecretKey<P: ParameterSet> {
    parts: Secret<Parts<P>>,
    public: PublicKey<P>,
    pub(crate) has_seed: bool,
    decoder: KeyDecoder,
}

#[derive(Clone, Copy)]
struct Parts<P: ParameterSet> {
    /// The seed of the two halves, then sigma.
    seed: [u8; 64],
    supports: [P::Indices; 2],
    halves: [P::Element; 2],
}

impl<P: ParameterSet> Blank for Parts<P> {
    const BLANK: Self = Self { seed: [0; 64], supports: Blank::BLANK, halves: Blank::BLANK };
}

// A constructor builds the key in its own frame. Inlined, that copy would stay on the caller's stack.
impl<P: ParameterSet> SecretKey<P> {
    /// Makes a key with randomness from the operating system.
    ///
    /// # Errors
    /// If the operating system gives no random bytes.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_seed(crate::error::system_randomness)
    }

    /// Makes a key with 64 bytes from `rng`.
    #[inline(never)]
    pub fn generate_with_rng<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        let mut key = Self::blank(true);
        let Ok(()) = key.fill_from::<Infallible>(|seed| rng.try_fill_bytes(seed));
        key
    }

    /// The key that a seed stands for. The seed must be uniformly random, and is as secret as the key.
    #[inline(never)]
    pub fn from_seed(seed: &[u8; 64]) -> Self {
        let mut key = Self::blank(true);
        let Ok(()) = key.fill_from(crate::hazmat::copy_of(seed));
        key
    }

    /// Reads a raw secret key in any [`Layout`], which its length tells.
    ///
    /// The seed and compact layouts lack the public key, so reading them costs a key generation.
    ///
    /// # Errors
    /// If the length is wrong, or the parts are malformed or disagree. The checks take constant
    /// time, and reveal only which one failed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let layout = Layout::of_length::<P>(bytes.len())?;
        let mut key = Self::blank(layout == Layout::Seed);
        let mut read = Ok(());
        P::guarded(Operation::MakeKey, &mut |scratch| {
            read = layout::read(P::PARAMETERS, layout, key.view_mut(), bytes, scratch);
        });
        read.map(|()| key)
    }

    /// Writes the raw key into `bytes`, which are then the caller's to wipe.
    ///
    /// # Errors
    /// If `bytes` is not [`Layout::length`] long, the scheme lacks the layout, or the seed is asked
    /// for and is not known.
    pub fn write_bytes(&self, layout: Layout, bytes: &mut [u8]) -> Result<(), Error> {
        layout::check_exists(P::PARAMETERS, layout)?;
        Error::check_length("secret key buffer", layout.length::<P>(), bytes.len())?;
        if layout == Layout::Seed && !self.has_seed {
            return Err(Error::SeedUnknown);
        }
        guarded_on_stack::<0>(&mut |_| layout::write(P::PARAMETERS, layout, bytes, &self.view()));
        Ok(())
    }

    /// The raw key.
    ///
    /// # Errors
    /// If the scheme lacks the layout, or the seed is asked for and the key was read from another.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self, layout: Layout) -> Result<crate::SecretBytes, Error> {
        let mut bytes = crate::SecretBytes::blank(layout.length::<P>());
        self.write_bytes(layout, &mut bytes.0).map(|()| bytes)
    }

    /// The public half.
    pub fn public_key(&self) -> &PublicKey<P> {
        &self.public
    }

    /// The decoder that this key decapsulates with, at first [`ParameterSet::DEFAULT_DECODER`].
    pub fn decoder(&self) -> KeyDecoder {
        self.decoder
    }

    /// Chooses the decoder. It goes with the key into a batch, an [`EphemeralKey`] or the `kem`
    /// traits, but no layout stores it.
    ///
    /// ```
    /// use velo_kem::{BikeL1, KeyDecoder, SecretKey};
    ///
    /// let mut key = SecretKey::<BikeL1>::generate()?;
    /// key.set_decoder(KeyDecoder::Bgf);
    /// let (ciphertext, sent) = key.public_key().encapsulate()?;
    /// assert_eq!(key.decapsulate(&ciphertext), sent);
    /// # Ok::<(), velo_kem::Error>(())
    /// ```
    pub fn set_decoder(&mut self, decoder: KeyDecoder) {
        self.decoder = decoder;
    }

    /// Recovers the sender's secret. A bad ciphertext gives an unrelated one, in the same time.
    pub fn decapsulate(&self, ciphertext: &Ciphertext<P>) -> SharedSecret {
        let mut secret = SharedSecret::blank();
        P::guarded(Operation::Decapsulate(self.decoder), &mut |scratch| {
            let item = self.decapsulation(ciphertext.as_bytes(), &mut secret);
            bike::decapsulate(P::PARAMETERS, &mut [item], scratch);
        });
        secret
    }

    pub(crate) fn decapsulation<'a>(
        &'a self,
        ciphertext: &'a [u8],
        secret: &'a mut SharedSecret,
    ) -> Decapsulation<'a> {
        let decoder = P::DECODERS.get(self.decoder);
        Decapsulation { key: self.view(), decoder, ciphertext, secret: &mut secret.0 }
    }

    /// Makes the key of the seed that `draw` writes, which stays inside the guard.
    #[cfg(any(feature = "getrandom", feature = "kem"))]
    #[inline(never)]
    pub(crate) fn generate_seed<E>(
        draw: impl FnMut(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut key = Self::blank(true);
        key.fill_from(draw).map(|()| key)
    }

    fn fill_from<E>(&mut self, mut draw: impl FnMut(&mut [u8]) -> Result<(), E>) -> Result<(), E> {
        let mut drawn = Ok(());
        P::guarded(Operation::MakeKey, &mut |scratch| {
            let view = self.view_mut();
            drawn = draw(view.seed);
            if drawn.is_ok() {
                bike::generate(P::PARAMETERS, &mut [view], scratch);
            }
        });
        drawn
    }

    pub(crate) fn blank(has_seed: bool) -> Self {
        let (parts, public) = (Secret::blank(), PublicKey(Blank::BLANK));
        Self { parts, public, has_seed, decoder: P::DEFAULT_DECODER }
    }

    pub(crate) fn view(&self) -> Key<'_> {
        let Parts { seed, supports, halves } = &*self.parts;
        let parity_check = ParityCheck {
            supports: supports.each_ref().map(AsRef::as_ref),
            halves: halves.each_ref().map(AsRef::as_ref),
        };
        Key { seed, parity_check, public: self.public.as_bytes() }
    }

    pub(crate) fn view_mut(&mut self) -> KeyMut<'_> {
        let Parts { seed, supports, halves } = &mut *self.parts;
        KeyMut {
            seed,
            supports: supports.each_mut().map(AsMut::as_mut),
            halves: halves.each_mut().map(AsMut::as_mut),
            public: self.public.0.as_mut(),
        }
    }
}

impl<P: ParameterSet> ZeroizeOnDrop for SecretKey<P> {}

impl<P: ParameterSet> fmt::Debug for SecretKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({}, <redacted>)", P::NAME)
    }
}

/// A secret key for one exchange, which is the use that BIKE v5.1 claims security for.
///
/// It cannot be copied or stored, and decapsulation consumes it:
///
/// ```compile_fail,E0382
/// # let key = velo_kem::EphemeralKey::<velo_kem::BikeL1>::generate().unwrap();
/// # let (ciphertext, _) = key.public_key().encapsulate().unwrap();
/// key.decapsulate(&ciphertext);
/// key.decapsulate(&ciphertext);
/// ```
pub struct EphemeralKey<P: ParameterSet>(pub(crate) SecretKey<P>);

impl<P: ParameterSet> EphemeralKey<P> {
    /// Makes a key with randomness from the operating system.
    ///
    /// # Errors
    /// If the operating system gives no random bytes.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        SecretKey::generate().map(Self)
    }

    /// Makes a key with 64 bytes from `rng`.
    pub fn generate_with_rng<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        Self(SecretKey::generate_with_rng(rng))
    }

    /// The public half.
    pub fn public_key(&self) -> &PublicKey<P> {
        self.0.public_key()
    }

    /// Recovers the sender's secret, and wipes the key. A bad ciphertext gives an unrelated
    /// secret, in the same time.
    pub fn decapsulate(self, ciphertext: &Ciphertext<P>) -> SharedSecret {
        self.0.decapsulate(ciphertext)
    }
}

/// Limits a key to one more use.
impl<P: ParameterSet> From<SecretKey<P>> for EphemeralKey<P> {
    fn from(key: SecretKey<P>) -> Self {
        Self(key)
    }
}

impl<P: ParameterSet> ZeroizeOnDrop for EphemeralKey<P> {}

impl<P: ParameterSet> fmt::Debug for EphemeralKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EphemeralKey({}, <redacted>)", P::NAME)
    }
}
