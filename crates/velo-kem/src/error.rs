//! What can go wrong.

use core::fmt;

/// Why an input was refused, or an operation could not run. It never holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A public key, a ciphertext or a buffer has the wrong length.
    #[non_exhaustive]
    Length {
        /// What was measured, such as "public key".
        what: &'static str,
        /// The right number of bytes.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A secret key has the length of none of the layouts.
    #[non_exhaustive]
    SecretKeyLength {
        /// The lengths of the seed, compact and long layouts, with 0 for one that the scheme lacks.
        expected: [usize; 3],
        /// The number of bytes given.
        found: usize,
    },
    /// A public key has a bit set above x^(r-1).
    PublicKeyPadding,
    /// A public key has even weight, so it is not a quotient of two secret halves.
    PublicKeyParity,
    /// A public key is too sparse or too dense to hide an error.
    PublicKeyWeight,
    /// A secret key has a bit set above x^(r-1).
    SecretKeyPadding,
    /// A half of a secret key has the wrong weight.
    SecretKeyWeight,
    /// An index of a secret key is r or more.
    SecretKeyIndexRange,
    /// The indices of a secret key repeat, or are not those of its halves.
    SecretKeyIndices,
    /// The public key inside a secret key is not its own.
    SecretKeyMismatch,
    /// The seed layout was asked of a key that was read from another layout.
    SeedUnknown,
    /// A key file is not well-formed DER of the expected structure.
    KeyFile,
    /// A key file is for another algorithm or level.
    KeyFileAlgorithm,
    /// The operating system gave no random bytes.
    Randomness,
    /// The long layout was asked of a key of BIKE v5.2.
    NoLongLayout,
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length { what, expected, found } => {
                return write!(f, "the {what} has {found} bytes, expected {expected}");
            }
            Self::SecretKeyLength { expected: [seed, compact, 0], found } => {
                return write!(
                    f,
                    "the secret key has {found} bytes, expected {seed} (seed) or {compact} (compact)"
                );
            }
            Self::SecretKeyLength { expected: [seed, compact, long], found } => {
                return write!(
                    f,
                    "the secret key has {found} bytes, expected {seed} (seed), {compact} (compact) or {long} (long)"
                );
            }
            Self::PublicKeyPadding => "the public key has padding bits set, expected zeros",
            Self::PublicKeyParity => "the public key has even weight, expected odd",
            Self::PublicKeyWeight => {
                "the public key's weight is implausible, expected about half of its bits to be set"
            }
            Self::SecretKeyPadding => "the secret key has padding bits set, expected zeros",
            Self::SecretKeyWeight => "a half of the secret key has the wrong weight for its level",
            Self::SecretKeyIndexRange => "an index of the secret key is out of range",
            Self::SecretKeyIndices => {
                "the secret key's indices repeat, or disagree with the polynomials beside them"
            }
            Self::SecretKeyMismatch => "the public key inside the secret key does not belong to it",
            Self::SeedUnknown => "the key's seed is not known: the compact and long layouts do not hold it",
            Self::KeyFile => "the key file is not well-formed SubjectPublicKeyInfo or PKCS#8",
            Self::KeyFileAlgorithm => "the key file is for another algorithm or level",
            Self::NoLongLayout => "BIKE v5.2 has no long layout, expected compact or seed",
            Self::Randomness => "the operating system gave no random bytes",
        })
    }
}

impl core::error::Error for Error {}

#[cfg(feature = "getrandom")]
#[doc(hidden)]
pub fn system_randomness(bytes: &mut [u8]) -> Result<(), Error> {
    getrandom::fill(bytes).map_err(|_| Error::Randomness)
}
