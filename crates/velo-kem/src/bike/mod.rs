//! BIKE as its specification gives it, on slices, with the parameters as run-time values.
//!
//! Each operation takes a group of items so that their hashes can share vector lanes. A single
//! call is a group of one.

mod decapsulation;
pub mod decoder;
mod encapsulation;
pub mod error_vector;
mod functions;
pub mod key_generation;
pub mod layout;
pub mod sampler;

use velo_cpu::{Backend, Block};
use velo_ring::{Inversion, Ring};

use crate::hash::Hashes;
pub use decapsulation::{Decapsulation, decapsulate, decapsulate_blocks, decode_syndrome};
pub use encapsulation::{Encapsulation, encapsulate, encapsulate_blocks};
#[cfg(feature = "alloc")]
pub use key_generation::generate_blocks;
pub use key_generation::{check_public_key, generate};
use sampler::Sampler;

/// The length of m, of sigma, of c1 and of a shared secret.
const SECRET_BYTES: usize = 32;
/// The length of mu, which is the start of the encoded public key.
const MU_BYTES: usize = 32;

/// One parameter set, with its options.
#[derive(Clone, Copy)]
pub struct Parameters<'a> {
    pub r: usize,
    pub d: usize,
    pub t: usize,
    pub hashes: Hashes,
    pub sampler: Sampler,
    pub binding: KeyBinding,
    pub inversion: &'a Inversion,
}

/// How the error depends on the public key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyBinding {
    None,
    /// The seed of H is Hash(pk, m), as in bike-kem's option.
    #[cfg_attr(not(feature = "options"), allow(dead_code))]
    Hashed,
    /// The seed of H is m and then mu, as in specification v5.2. A secret key stores mu.
    Mu,
}

impl KeyBinding {
    /// The length of mu, or 0 for a scheme without it.
    const fn mu_bytes(self) -> usize {
        if matches!(self, Self::Mu) { MU_BYTES } else { 0 }
    }
}

impl Parameters<'_> {
    /// The ring, on the back end that is selected now.
    pub fn ring(&self) -> Ring {
        Ring::new(self.r, Backend::selected())
    }

    pub const fn element_bytes(&self) -> usize {
        self.r.div_ceil(8)
    }

    pub const fn ciphertext_bytes(&self) -> usize {
        self.element_bytes() + SECRET_BYTES
    }

    const fn element_blocks(&self) -> usize {
        element_blocks(self.r)
    }
}

/// The scratch that one ring element takes.
pub const fn element_blocks(r: usize) -> usize {
    Block::count(r.div_ceil(64))
}

/// A secret key's parts.
pub struct Key<'a> {
    /// The seed of the halves if it is known, then sigma.
    pub seed: &'a [u8; 64],
    pub parity_check: ParityCheck<'a>,
    pub public: &'a [u8],
}

/// The part of a secret key that a decoder needs.
#[derive(Clone, Copy)]
pub struct ParityCheck<'a> {
    /// The indices of h0 and h1.
    pub supports: [&'a [u32]; 2],
    /// h0 and h1.
    pub halves: [&'a [u64]; 2],
}

impl Key<'_> {
    fn sigma(&self) -> &[u8] {
        &self.seed[SECRET_BYTES..]
    }
}

/// The parts of a [`Key`] that is being made.
pub struct KeyMut<'a> {
    pub seed: &'a mut [u8; 64],
    pub supports: [&'a mut [u32]; 2],
    pub halves: [&'a mut [u64]; 2],
    pub public: &'a mut [u8],
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}
