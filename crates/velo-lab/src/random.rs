//! The random streams of a trial.
//!
//! Result files identify a trial by its number alone, so what these functions return is part of
//! the file format and must never change.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::code::Code;

/// What a stream is for. Keys have their own streams so that many errors can share one.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Key = 1,
    Error = 2,
    Splitting = 3,
    Tuning = 16,
    Evolution = 17,
}

#[derive(Clone)]
pub(crate) struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// Different arguments give different generator states, because every step below is invertible.
    /// The decoder is not among them, so decoders are compared on the same instances.
    pub fn new(seed: u64, code: Code, purpose: Purpose, index: u64) -> Self {
        let mix = |value: u64| SplitMix64::seed_from_u64(value).next_u64();
        let sizes = u64::from(code.r) << 40 | u64::from(code.d) << 24 | u64::from(code.t);
        let mut state = [seed, sizes, purpose as u64, index];
        for step in 0..8 {
            state[step % 4] = mix(state[step % 4] ^ state[(step + 3) % 4]);
        }
        let mut bytes = [0; 32];
        for (chunk, word) in bytes.chunks_exact_mut(8).zip(state) {
            chunk.copy_from_slice(&word.to_le_bytes());
        }
        Self(Xoshiro256PlusPlus::from_seed(bytes))
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        scale(self.word(), bound)
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.below(length as u32) as usize
    }

    /// Uniform in [0, 1).
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// The choices of a randomised decoder: SplitMix64, which a model can restate in four lines.
pub(crate) struct Coins(SplitMix64);

impl Coins {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        scale(self.0.next_u64(), bound)
    }
}

/// No value's probability is off by more than a factor 1 + bound/2^64.
#[inline]
fn scale(word: u64, bound: u32) -> u32 {
    ((u128::from(word) * u128::from(bound)) >> 64) as u32
}
