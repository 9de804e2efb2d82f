//! What a call returns.

use std::ffi::{CStr, c_int};

use velo_kem::Error;

/// Success. Every error is negative, and velo_strerror describes it.
pub const VELO_OK: c_int = 0;
/// A pointer is null.
pub const VELO_ERROR_NULL_POINTER: c_int = -1;
/// The scheme is not one of the VELO_BIKE_* or VELO_MLKEM768_* values.
pub const VELO_ERROR_SCHEME: c_int = -2;
/// The length of pk is not the scheme's.
pub const VELO_ERROR_PUBLIC_KEY_LENGTH: c_int = -3;
/// The length of sk is that of none of the scheme's layouts.
pub const VELO_ERROR_SECRET_KEY_LENGTH: c_int = -4;
/// The length of ct is not the scheme's.
pub const VELO_ERROR_CIPHERTEXT_LENGTH: c_int = -5;
/// The length of ss is not VELO_SHARED_SECRET_BYTES.
pub const VELO_ERROR_SHARED_SECRET_LENGTH: c_int = -6;
/// The length of a seed is wrong.
pub const VELO_ERROR_SEED_LENGTH: c_int = -7;
/// The public key has padding bits set, even weight or an implausible weight, or the ML-KEM or
/// X25519 part of a hybrid key is malformed.
pub const VELO_ERROR_PUBLIC_KEY: c_int = -8;
/// The secret key is malformed, or its parts disagree.
pub const VELO_ERROR_SECRET_KEY: c_int = -9;
/// The operating system gave no random bytes.
pub const VELO_ERROR_RANDOMNESS: c_int = -10;
/// No back end has that name, or this CPU cannot run it.
pub const VELO_ERROR_BACKEND: c_int = -11;
/// A bug in Velo. Please report it.
pub const VELO_ERROR_INTERNAL: c_int = -12;
/// The decoder is not one of the VELO_DECODER_* values, or the scheme cannot be given it.
pub const VELO_ERROR_DECODER: c_int = -13;

/// The error is one of the codes above.
pub(crate) type Outcome<T = ()> = Result<T, c_int>;

pub(crate) fn message(status: c_int) -> &'static CStr {
    match status {
        VELO_OK => c"success",
        VELO_ERROR_NULL_POINTER => c"a pointer is null",
        VELO_ERROR_SCHEME => {
            c"unknown scheme, expected VELO_BIKE_L1 or another of the schemes in velo.h"
        }
        VELO_ERROR_PUBLIC_KEY_LENGTH => c"the public key's length is wrong for the scheme",
        VELO_ERROR_SECRET_KEY_LENGTH => c"the secret key's length fits no layout of the scheme",
        VELO_ERROR_CIPHERTEXT_LENGTH => c"the ciphertext's length is wrong for the scheme",
        VELO_ERROR_SHARED_SECRET_LENGTH => c"the shared secret's length is wrong, expected 32",
        VELO_ERROR_SEED_LENGTH => {
            c"the seed's length is wrong, expected 64 for a key pair or 32 for an encapsulation"
        }
        VELO_ERROR_PUBLIC_KEY => {
            c"the public key has padding bits set, even weight, an implausible weight, or a bad ML-KEM or X25519 part"
        }
        VELO_ERROR_SECRET_KEY => c"the secret key is malformed, or its parts disagree",
        VELO_ERROR_RANDOMNESS => c"the operating system gave no random bytes",
        VELO_ERROR_BACKEND => c"no such back end, or this CPU lacks its instructions",
        VELO_ERROR_INTERNAL => c"an internal error in Velo",
        VELO_ERROR_DECODER => c"unknown decoder, or the scheme cannot be given it",
        _ => c"unknown status",
    }
}

/// The code of an error from a scheme. Lengths are checked before it is called.
pub(crate) fn code(error: velo_schemes::Error) -> c_int {
    let error = match error {
        velo_schemes::Error::Kem(error) => error,
        velo_schemes::Error::Hybrid(_) => return VELO_ERROR_PUBLIC_KEY,
        velo_schemes::Error::Choice(_) => return VELO_ERROR_DECODER,
        _ => return VELO_ERROR_INTERNAL,
    };
    match error {
        Error::PublicKeyPadding | Error::PublicKeyParity | Error::PublicKeyWeight => {
            VELO_ERROR_PUBLIC_KEY
        }
        Error::SecretKeyPadding
        | Error::SecretKeyWeight
        | Error::SecretKeyIndexRange
        | Error::SecretKeyIndices
        | Error::SecretKeyMismatch => VELO_ERROR_SECRET_KEY,
        Error::Randomness => VELO_ERROR_RANDOMNESS,
        _ => VELO_ERROR_INTERNAL,
    }
}
