//! What can go wrong, sorted by what a front end does about it.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// It never holds a secret.
#[derive(Debug)]
pub enum Error {
    /// A key or a ciphertext is malformed, or the system gave no random bytes.
    Kem(velo_kem::Error),
    /// A hybrid's public key or ciphertext is malformed.
    Hybrid(velo_hybrid::Error),
    /// A key is encrypted, and the caller gave no passphrase.
    NoPassphrase,
    /// The caller chose a name, a parameter, a format or a layout that the scheme does not have.
    Choice(String),
    /// A scheme without implicit rejection could not decode a ciphertext.
    Decoding(String),
    /// A file does not tell its scheme, so the caller must name one.
    Ambiguous(String),
    /// Bare bytes have a length that does not fit, perhaps for want of a scheme or a block size.
    Length(String),
    /// An input is bad in any other way.
    Refused(String),
}

impl From<velo_kem::Error> for Error {
    fn from(error: velo_kem::Error) -> Self {
        Self::Kem(error)
    }
}

impl From<velo_hybrid::Error> for Error {
    fn from(error: velo_hybrid::Error) -> Self {
        match error {
            velo_hybrid::Error::Randomness => Self::Kem(velo_kem::Error::Randomness),
            _ => Self::Hybrid(error),
        }
    }
}

#[cfg(feature = "full")]
impl From<velo_variants::Error> for Error {
    fn from(error: velo_variants::Error) -> Self {
        match error {
            velo_variants::Error::Input(error) => Self::Kem(error),
            velo_variants::Error::Parameters(cause) => Self::Choice(cause),
            velo_variants::Error::Decoding => Self::Decoding(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kem(error) => error.fmt(f),
            Self::Hybrid(error) => error.fmt(f),
            Self::NoPassphrase => f.write_str("is an encrypted key"),
            Self::Choice(cause)
            | Self::Decoding(cause)
            | Self::Ambiguous(cause)
            | Self::Length(cause)
            | Self::Refused(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}
