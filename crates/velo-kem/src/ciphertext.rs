//! Ciphertexts.

use core::fmt;

use crate::secret::Blank;
use crate::{Error, ParameterSet};

/// An encapsulated secret: c0, then the 32 bytes of c1.
#[derive(Clone, PartialEq, Eq)]
pub struct Ciphertext<P: ParameterSet>(pub(crate) P::CiphertextBytes);

impl<P: ParameterSet> Ciphertext<P> {
    pub(crate) fn blank() -> Self {
        Self(Blank::BLANK)
    }

    /// Reads a ciphertext. Any other fault than its length shows only as a different secret.
    ///
    /// # Errors
    /// If the length is not [`ParameterSet::CIPHERTEXT_BYTES`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Error::check_length("ciphertext", P::CIPHERTEXT_BYTES, bytes.len())?;
        let mut ciphertext = Self::blank();
        ciphertext.0.as_mut().copy_from_slice(bytes);
        Ok(ciphertext)
    }

    /// The bytes to send.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<P: ParameterSet> AsRef<[u8]> for Ciphertext<P> {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl<P: ParameterSet> fmt::Debug for Ciphertext<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({}, {:02x?}..)", P::NAME, &self.as_bytes()[..8])
    }
}
