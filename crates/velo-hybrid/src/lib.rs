//! A hybrid KEM of ML-KEM-768, X25519 and BIKE v5.1. Its secret stays safe while any one of the
//! three is unbroken.
//!
//! **Only Velo speaks it.** It is no standard, and this crate has not been audited. Use each key
//! once if you can, since BIKE claims security only for such keys. `docs/hybrid.md` in Velo's
//! repository specifies every byte.
//!
//! The type parameter is the level of BIKE: [`BikeL1`] for `mlkem768-x25519-bike-l1`, or [`BikeL3`]
//! for `mlkem768-x25519-bike-l3`.
//!
//! ```
//! use velo_hybrid::{BikeL1, PublicKey, SecretKey};
//!
//! let key = SecretKey::<BikeL1>::generate()?;
//! let to_bob = key.public_key().as_bytes();
//!
//! let (to_alice, bobs_secret) = PublicKey::<BikeL1>::from_bytes(to_bob)?.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&to_alice)?, bobs_secret);
//! # Ok::<(), velo_hybrid::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod error;
mod hashes;
mod levels;
mod public_key;
mod secret_key;
mod standard;

pub use error::Error;
pub use levels::Level;
pub use public_key::PublicKey;
pub use secret_key::SecretKey;
pub use velo_kem::{BikeL1, BikeL3, SharedSecret};

/// The stack that is wiped after an operation. The libraries keep their secrets there, in frames
/// that are much larger without optimisation. `tests/residue.rs` checks that it is enough.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 192 * 1024 } else { 80 * 1024 };

/// Runs `work` under Velo's guard. Its result may hold secrets only on the heap.
fn scrubbed<T>(work: impl FnOnce() -> T) -> T {
    velo_cpu::scrubbed_to::<STACK_BYTES, T>(work)
}

fn system_randomness<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(|_| Error::Randomness)
}
