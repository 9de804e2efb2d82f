//! The entries that the provider puts in OpenSSL's error queue.

use std::ffi::CStr;
use std::fmt::Display;

/// A program can read the number with `ERR_GET_REASON`, so none may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    PublicKey = 1,
    SecretKey = 2,
    Ciphertext = 3,
    MissingKey = 4,
    Argument = 5,
    Unsupported = 6,
    Curve = 7,
    Randomness = 8,
    Output = 9,
    Internal = 10,
}

pub const REASONS: [(Reason, &CStr); 10] = [
    (Reason::PublicKey, c"invalid public key"),
    (Reason::SecretKey, c"invalid private key"),
    (Reason::Ciphertext, c"invalid ciphertext"),
    (Reason::MissingKey, c"missing key"),
    (Reason::Argument, c"invalid argument"),
    (Reason::Unsupported, c"not supported"),
    (Reason::Curve, c"the curve failed"),
    (Reason::Randomness, c"no random bytes"),
    (Reason::Output, c"output failed"),
    (Reason::Internal, c"internal error"),
];

/// It never holds a secret.
#[derive(Debug)]
pub struct Error {
    pub reason: Reason,
    pub cause: String,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Reason {
    pub fn because(self, cause: impl Display) -> Error {
        Error { reason: self, cause: cause.to_string() }
    }
}
