//! BIKE as its specification gives it, on slices, with the parameters as run-time values.
//!
//! Each operation takes a group of items so that their hashes can share vector lanes. A single
//! call is a group of one.

mod decoder;
mod encapsulation;
mod key_generation;
pub mod layout;
pub mod sampler;

use velo_cpu::{Backend, Block};
use velo_ring::{Inversion, Ring};

pub use decoder::{Threshold, decode_syndrome};
pub use encapsulation::{
    Decapsulation, Encapsulation, decapsulate, decapsulate_blocks, encapsulate, encapsulate_blocks,
};
#[cfg(feature = "alloc")]
pub use key_generation::generate_blocks;
pub use key_generation::{check_public_key, generate};

/// The length of m, of sigma, of c1 and of a shared secret.
const SECRET_BYTES: usize = 32;

/// One parameter set.
pub struct Parameters {
    pub r: usize,
    pub d: usize,
    pub t: usize,
    threshold: Threshold,
    inversion: Inversion,
}

impl Parameters {
    pub const fn new(r: usize, d: usize, t: usize, threshold: Threshold) -> Self {
        Self { r, d, t, threshold, inversion: Inversion::new(r) }
    }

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
        Block::count(self.r.div_ceil(64))
    }
}

/// A secret key's parts.
pub struct Key<'a> {
    /// The seed of the halves if it is known, then sigma.
    pub seed: &'a [u8; 64],
    /// The indices of h0 and h1.
    pub supports: [&'a [u32]; 2],
    /// h0 and h1.
    pub halves: [&'a [u64]; 2],
    pub public: &'a [u8],
    /// The rotation schedules of the supports, if they were kept, and their back end.
    pub schedules: Option<(Backend, [&'a [u32]; 2])>,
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
