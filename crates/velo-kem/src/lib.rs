//! The BIKE post-quantum KEM (Round 4, specification v5.1), byte-compatible with liboqs and
//! Bouncy Castle.
//!
//! BIKE is not a NIST standard. Version 5.1 claims IND-CPA security, with each key used once, and
//! this crate has not been audited.
//!
//! ```
//! use velo_kem::{BikeL1, Ciphertext, EphemeralKey, PublicKey};
//!
//! // Alice makes a single-use key, and sends its public half.
//! let key = EphemeralKey::<BikeL1>::generate()?;
//! let to_bob = key.public_key().as_bytes();
//!
//! // Bob encapsulates a fresh secret to it.
//! let (ciphertext, bobs_secret) = PublicKey::<BikeL1>::from_bytes(to_bob)?.encapsulate()?;
//! let to_alice = ciphertext.as_bytes();
//!
//! // Decapsulation consumes the key.
//! let alices_secret = key.decapsulate(&Ciphertext::from_bytes(to_alice)?);
//! assert_eq!(alices_secret, bobs_secret);
//! # Ok::<(), velo_kem::Error>(())
//! ```
//!
//! A [`SecretKey`] can be stored and used again. A bad ciphertext of the right length is never an
//! error: it gives a secret that the sender does not have.
//!
//! [`BikeL1`], [`BikeL3`] and [`BikeL5`] decapsulate with a [`KeyDecoder`] that fails less often than
//! the specification's, and changes no byte on the wire. [`SecretKey::set_decoder`] chooses another.
//!
//! [`BikeV52L1`], [`BikeV52L3`] and [`BikeV52L5`] are the final specification, v5.2, which those
//! peers do not speak. Nothing in a public key tells the versions apart, so both sides must agree.
//!
//! | Feature (all on by default) | Adds |
//! |---|---|
//! | `alloc` | [`batch`] calls, and secrets on the heap, where a move does not copy them |
//! | `getrandom` | `generate` and `encapsulate`, with randomness from the operating system |
//! | `kem` | The RustCrypto `kem` traits, in [`padded`] |
//! | `pkcs8` | SubjectPublicKeyInfo and PKCS#8 |
//!
//! The feature `options`, which is off by default, adds the module of that name: the hashes and
//! the sampler of Round 3, and binding of the public key.
//!
//! The crate is `no_std`, and with no features it needs no allocator.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "alloc")]
pub mod batch;
#[allow(missing_docs, reason = "only the hidden `kernels` shows it")]
mod bike;
mod ciphertext;
mod error;
#[allow(missing_docs, reason = "only the hidden `kernels` shows it")]
mod hash;
pub mod hazmat;
#[cfg(feature = "kat")]
#[doc(hidden)]
pub mod kat;
#[cfg(feature = "kernels")]
#[doc(hidden)]
pub mod kernels;
#[cfg(feature = "pkcs8")]
#[doc(hidden)]
pub mod key_files;
mod levels;
#[cfg(feature = "options")]
pub mod options;
#[cfg(feature = "kem")]
pub mod padded;
mod public_key;
mod secret;
mod secret_key;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

pub use bike::decoder::KeyDecoder;
pub use bike::layout::Layout;
pub use ciphertext::Ciphertext;
pub use error::Error;
#[cfg(feature = "kem")]
pub use kem;
pub use levels::{BikeL1, BikeL3, BikeL5, BikeV52L1, BikeV52L3, BikeV52L5, ParameterSet};
#[cfg(feature = "pkcs8")]
pub use pkcs8;
pub use public_key::PublicKey;
pub use rand_core;
#[cfg(feature = "alloc")]
pub use secret::SecretBytes;
pub use secret::SharedSecret;
pub use secret_key::{EphemeralKey, SecretKey};
pub use velo_cpu::{Backend, BackendError};
