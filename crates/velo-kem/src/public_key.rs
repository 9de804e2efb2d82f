//! Public keys, and encapsulation to them.

use core::convert::Infallible;
use core::fmt;

use rand_core::CryptoRng;

use crate::bike::{self, Encapsulation};
use crate::levels::Operation;
use crate::secret::Blank;
use crate::{Ciphertext, Error, ParameterSet, SharedSecret};

/// A checked public key: the ring element h1 / h0.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicKey<P: ParameterSet>(pub(crate) P::PublicKeyBytes);

impl<P: ParameterSet> PublicKey<P> {
    /// Reads and checks a raw public key.
    ///
    /// # Errors
    /// If the length is wrong, padding bits are set, or the weight is even or more than 16
    /// standard deviations from r / 2. Encapsulating to such a key could reveal the secret.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        bike::check_public_key(P::PARAMETERS, bytes)?;
        let mut key = Self(Blank::BLANK);
        key.0.as_mut().copy_from_slice(bytes);
        Ok(key)
    }

    /// The raw key, as liboqs and Bouncy Castle read it.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_ref()
    }

    /// Makes a fresh secret, and the ciphertext that carries it to this key's owner.
    ///
    /// # Errors
    /// If the operating system gives no random bytes.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Ciphertext<P>, SharedSecret), Error> {
        self.encapsulate_message(crate::error::system_randomness)
    }

    /// Encapsulates with 32 bytes from `rng`.
    pub fn encapsulate_with_rng<R: CryptoRng + ?Sized>(
        &self,
        rng: &mut R,
    ) -> (Ciphertext<P>, SharedSecret) {
        let Ok(result) =
            self.encapsulate_message::<Infallible>(|message| rng.try_fill_bytes(message));
        result
    }

    /// Encapsulates the message that `draw` writes, which stays inside the guard.
    pub(crate) fn encapsulate_message<E>(
        &self,
        mut draw: impl FnMut(&mut [u8]) -> Result<(), E>,
    ) -> Result<(Ciphertext<P>, SharedSecret), E> {
        let (mut ciphertext, mut secret) = (Ciphertext::<P>::blank(), SharedSecret::blank());
        let mut drawn = Ok(());
        P::guarded(Operation::Encapsulate, &mut |scratch| {
            let mut message = [0; 32];
            drawn = draw(&mut message);
            if drawn.is_ok() {
                let (public_key, ciphertext) = (self.as_bytes(), ciphertext.0.as_mut());
                let item = Encapsulation {
                    public_key,
                    message: &message,
                    ciphertext,
                    secret: &mut secret.0,
                };
                bike::encapsulate(P::PARAMETERS, &mut [item], scratch);
            }
        });
        drawn.map(|()| (ciphertext, secret))
    }
}

impl<P: ParameterSet> AsRef<[u8]> for PublicKey<P> {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl<P: ParameterSet> fmt::Debug for PublicKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({}, {:02x?}..)", P::NAME, &self.as_bytes()[..8])
    }
}
