//! What can go wrong.

use core::fmt;

/// Why an input was refused, or an operation could not run. It never holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A public key or a ciphertext has the wrong length.
    #[non_exhaustive]
    Length {
        /// What was measured: "public key" or "ciphertext".
        what: &'static str,
        /// The right number of bytes.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// The ML-KEM part of a public key has a coefficient of 3329 or more.
    MlKemPublicKey,
    /// The X25519 part of a public key is a point of small order, whose secret anyone knows.
    X25519PublicKey,
    /// The BIKE part of a public key is malformed.
    BikePublicKey(velo_kem::Error),
    /// The operating system gave no random bytes.
    Randomness,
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
        match self {
            Self::Length { what, expected, found } => {
                write!(f, "the {what} has {found} bytes, expected {expected}")
            }
            Self::MlKemPublicKey => {
                f.write_str("the ML-KEM part of the public key has a coefficient out of range")
            }
            Self::X25519PublicKey => {
                f.write_str("the X25519 part of the public key is a point of small order")
            }
            Self::BikePublicKey(cause) => write!(f, "in the BIKE part, {cause}"),
            Self::Randomness => f.write_str("the operating system gave no random bytes"),
        }
    }
}

impl core::error::Error for Error {}
