//! Schemes, layouts and sizes as C sees them. They are literals, since cbindgen cannot evaluate
//! Rust, and a test checks them against the catalogue.

use std::ffi::c_int;

use velo_kem::{KeyDecoder, Layout};
use velo_schemes::Scheme;

use crate::status::{Outcome, VELO_ERROR_DECODER, VELO_ERROR_SCHEME};

/// The scheme bike-l1, comparable to AES-128.
pub const VELO_BIKE_L1: c_int = 1;
/// The scheme bike-l3, comparable to AES-192.
pub const VELO_BIKE_L3: c_int = 3;
/// The scheme bike-l5, comparable to AES-256.
pub const VELO_BIKE_L5: c_int = 5;

/// The scheme bike-v52-l1.
pub const VELO_BIKE_V52_L1: c_int = 521;
/// The scheme bike-v52-l3.
pub const VELO_BIKE_V52_L3: c_int = 523;
/// The scheme bike-v52-l5.
pub const VELO_BIKE_V52_L5: c_int = 525;

/// The hybrid mlkem768-x25519-bike-l1, which only Velo speaks.
pub const VELO_MLKEM768_X25519_BIKE_L1: c_int = 7681;
/// The hybrid mlkem768-x25519-bike-l3.
pub const VELO_MLKEM768_X25519_BIKE_L3: c_int = 7683;

/// The secret-key layout of liboqs, and the fastest to decapsulate with.
pub const VELO_LAYOUT_LONG: c_int = 11;
/// The secret-key layout of Bouncy Castle and of the official known answers.
pub const VELO_LAYOUT_COMPACT: c_int = 12;
/// A secret key as the random bytes that it was made from.
pub const VELO_LAYOUT_SEED: c_int = 13;

/// The decoder Black-Gray-Flip, of specification v5.1. It fails exactly where liboqs does.
pub const VELO_DECODER_BGF: c_int = 21;
/// The decoder BIKE-flip, of specification v5.2.
pub const VELO_DECODER_BIKE_FLIP: c_int = 22;
/// Velo's own decoder Recall.
pub const VELO_DECODER_RECALL: c_int = 23;

/// A shared secret, at every level.
pub const VELO_SHARED_SECRET_BYTES: usize = 32;
/// The seed of a key pair, at every level.
pub const VELO_KEY_SEED_BYTES: usize = 64;
/// The seed of an encapsulation, at every level.
pub const VELO_ENCAPSULATION_SEED_BYTES: usize = 32;

/// A Level-1 public key.
pub const VELO_BIKE_L1_PUBLIC_KEY_BYTES: usize = 1541;
/// A Level-1 secret key in the long layout.
pub const VELO_BIKE_L1_SECRET_KEY_BYTES: usize = 5223;
/// A Level-1 ciphertext.
pub const VELO_BIKE_L1_CIPHERTEXT_BYTES: usize = 1573;

/// A Level-3 public key.
pub const VELO_BIKE_L3_PUBLIC_KEY_BYTES: usize = 3083;
/// A Level-3 secret key in the long layout.
pub const VELO_BIKE_L3_SECRET_KEY_BYTES: usize = 10105;
/// A Level-3 ciphertext.
pub const VELO_BIKE_L3_CIPHERTEXT_BYTES: usize = 3115;

/// A Level-5 public key.
pub const VELO_BIKE_L5_PUBLIC_KEY_BYTES: usize = 5122;
/// A Level-5 secret key in the long layout.
pub const VELO_BIKE_L5_SECRET_KEY_BYTES: usize = 16494;
/// A Level-5 ciphertext.
pub const VELO_BIKE_L5_CIPHERTEXT_BYTES: usize = 5154;

/// A Level-1 secret key of v5.2, which has no long layout. Its other sizes are those above.
pub const VELO_BIKE_V52_L1_SECRET_KEY_BYTES: usize = 3146;
/// A Level-3 secret key of v5.2.
pub const VELO_BIKE_V52_L3_SECRET_KEY_BYTES: usize = 6230;
/// A Level-5 secret key of v5.2.
pub const VELO_BIKE_V52_L5_SECRET_KEY_BYTES: usize = 10308;

/// A public key of the Level-1 hybrid.
pub const VELO_MLKEM768_X25519_BIKE_L1_PUBLIC_KEY_BYTES: usize = 2757;
/// A secret key of the Level-1 hybrid, which is a seed.
pub const VELO_MLKEM768_X25519_BIKE_L1_SECRET_KEY_BYTES: usize = 64;
/// A ciphertext of the Level-1 hybrid.
pub const VELO_MLKEM768_X25519_BIKE_L1_CIPHERTEXT_BYTES: usize = 2693;

/// A public key of the Level-3 hybrid.
pub const VELO_MLKEM768_X25519_BIKE_L3_PUBLIC_KEY_BYTES: usize = 4299;
/// A secret key of the Level-3 hybrid, which is a seed.
pub const VELO_MLKEM768_X25519_BIKE_L3_SECRET_KEY_BYTES: usize = 64;
/// A ciphertext of the Level-3 hybrid.
pub const VELO_MLKEM768_X25519_BIKE_L3_CIPHERTEXT_BYTES: usize = 4235;

pub(crate) fn numbered(number: c_int) -> Outcome<Scheme> {
    Scheme::for_use().find(|scheme| scheme.c_number() == Some(number)).ok_or(VELO_ERROR_SCHEME)
}

/// The most that a call may write to a buffer. For an unknown scheme, the most that any may.
pub(crate) fn limit(number: c_int, length: fn(Scheme) -> usize) -> usize {
    numbered(number).map_or_else(|_| Scheme::for_use().map(length).fold(0, usize::max), length)
}

pub(crate) fn layout_numbered(number: c_int) -> Option<Layout> {
    match number {
        VELO_LAYOUT_LONG => Some(Layout::Long),
        VELO_LAYOUT_COMPACT => Some(Layout::Compact),
        VELO_LAYOUT_SEED => Some(Layout::Seed),
        _ => None,
    }
}

const DECODERS: [(c_int, KeyDecoder); 3] = [
    (VELO_DECODER_BGF, KeyDecoder::Bgf),
    (VELO_DECODER_BIKE_FLIP, KeyDecoder::BikeFlip),
    (VELO_DECODER_RECALL, KeyDecoder::Recall),
];

pub(crate) fn decoder_numbered(number: c_int) -> Outcome<KeyDecoder> {
    DECODERS.iter().find(|known| known.0 == number).map(|known| known.1).ok_or(VELO_ERROR_DECODER)
}

pub(crate) fn default_decoder(scheme: &Scheme) -> Outcome<c_int> {
    let found = DECODERS.iter().find(|known| known.1.name() == scheme.decoder());
    found.map(|known| known.0).ok_or(VELO_ERROR_DECODER)
}

/// A scheme's constants, for the calls that take no lengths.
pub(crate) struct Constants {
    pub(crate) number: c_int,
    pub(crate) public_key: usize,
    pub(crate) secret_key: usize,
    pub(crate) ciphertext: usize,
}

pub(crate) const L1: Constants = Constants {
    number: VELO_BIKE_L1,
    public_key: VELO_BIKE_L1_PUBLIC_KEY_BYTES,
    secret_key: VELO_BIKE_L1_SECRET_KEY_BYTES,
    ciphertext: VELO_BIKE_L1_CIPHERTEXT_BYTES,
};
pub(crate) const L3: Constants = Constants {
    number: VELO_BIKE_L3,
    public_key: VELO_BIKE_L3_PUBLIC_KEY_BYTES,
    secret_key: VELO_BIKE_L3_SECRET_KEY_BYTES,
    ciphertext: VELO_BIKE_L3_CIPHERTEXT_BYTES,
};
pub(crate) const L5: Constants = Constants {
    number: VELO_BIKE_L5,
    public_key: VELO_BIKE_L5_PUBLIC_KEY_BYTES,
    secret_key: VELO_BIKE_L5_SECRET_KEY_BYTES,
    ciphertext: VELO_BIKE_L5_CIPHERTEXT_BYTES,
};

#[test]
fn the_constants_are_those_of_the_catalogue() {
    for (constants, name) in [(L1, "bike-l1"), (L3, "bike-l3"), (L5, "bike-l5")] {
        let scheme = numbered(constants.number).unwrap();
        assert_eq!(scheme.name(), name);
        assert_eq!(scheme.dimensions().public_key, constants.public_key);
        assert_eq!(scheme.dimensions().ciphertext, constants.ciphertext);
        assert_eq!(scheme.secret_key_bytes(Layout::Long), Some(constants.secret_key));
    }
    for (number, name, secret_key) in [
        (VELO_BIKE_V52_L1, "bike-v52-l1", VELO_BIKE_V52_L1_SECRET_KEY_BYTES),
        (VELO_BIKE_V52_L3, "bike-v52-l3", VELO_BIKE_V52_L3_SECRET_KEY_BYTES),
        (VELO_BIKE_V52_L5, "bike-v52-l5", VELO_BIKE_V52_L5_SECRET_KEY_BYTES),
    ] {
        let scheme = numbered(number).unwrap();
        assert_eq!((scheme.name(), scheme.longest_layout()), (name, (Layout::Compact, secret_key)));
    }
}
