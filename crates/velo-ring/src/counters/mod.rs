//! Bit-sliced counters of unsatisfied parity checks, by constant-time rotation, after Chou's QcBits
//! (2016).
//!
//! The counter of position j is the number of indices k of the key with a one at j + k in the
//! syndrome. So the counters are the sum of the syndrome's rotations by each secret k.
//!
//! There are two ways to rotate. `chain` does less work but needs 32 wide registers, so the other
//! back ends use `barrel`.

mod barrel;
mod chain;
mod scores;

use velo_cpu::Scratch;

use crate::Ring;
use crate::ring::element_blocks;
use barrel::{BarrelCounters, BarrelKey};
use chain::{ChainCounters, ChainKey};
pub use scores::{COUNTER_BITS, SCORE_BITS, Scoring};

/// The largest number of indices, and so the largest counter.
pub const MAX_WEIGHT: usize = 255;

/// The parity checks of a key (h0, h1), prepared for decoding.
///
/// It works on *sets* of r positions, which are [`CheckMatrix::set_words`] words in an order of its
/// own. Bitwise operations and weights do not depend on that order, and unused bits are zero.
pub struct CheckMatrix<'a>(Method<BarrelKey<'a>, ChainKey<'a>>);

/// The counters of one syndrome against one half of a key at a time.
pub struct SlicedCounters<'a>(Method<BarrelCounters<'a>, ChainCounters<'a>>);

enum Method<B, C> {
    Barrel(B),
    Chain(C),
}

use Method::{Barrel, Chain};

impl<'a> CheckMatrix<'a> {
    /// The scratch for a matrix, one [`CheckMatrix::set_of`], and any other call after those.
    pub const fn blocks(r: usize, weight: usize) -> usize {
        let barrel = BarrelKey::blocks(r, weight);
        let chain = element_blocks(r) + ChainKey::blocks(r, weight);
        if chain::IS_BUILT && chain > barrel { chain } else { barrel }
    }

    /// Takes each half of the key both as its indices, which must be below r, and as that same element.
    pub fn new(
        ring: Ring,
        supports: [&[u32]; 2],
        halves: [&'a [u64]; 2],
        scratch: &mut Scratch<'a>,
    ) -> Self {
        assert!(supports[0].len() <= MAX_WEIGHT && supports[0].len() == supports[1].len());
        Self(if chain::suits(ring) {
            Chain(ChainKey::new(ring, supports, scratch))
        } else {
            Barrel(BarrelKey::new(ring, supports, halves, scratch))
        })
    }

    /// The length of a set. It is at most that of an element, rounded up to whole blocks.
    pub fn set_words(&self) -> usize {
        match &self.0 {
            Barrel(key) => key.ring.words(),
            Chain(key) => key.strips.words(),
        }
    }

    /// The scratch for the scores of one half.
    pub const fn score_blocks(r: usize) -> usize {
        SCORE_BITS * element_blocks(r)
    }

    /// The scores of one half, each the least there is, in a layout of the counters' own.
    pub fn least_scores<'s>(&self, scratch: &mut Scratch<'s>) -> &'s mut [u64] {
        let plane = match &self.0 {
            Barrel(key) => key.plane_words(),
            Chain(key) => key.strips.words(),
        };
        scratch.take_zeroed(SCORE_BITS * plane)
    }

    /// The set of an element's ones.
    pub fn set_of<'s>(&self, element: &'s [u64], scratch: &mut Scratch<'s>) -> &'s [u64] {
        let Chain(key) = &self.0 else { return element };
        let set = scratch.take(key.strips.words());
        key.strips.split(set, element, scratch.lend());
        set
    }

    /// Turns a set into its element, followed by zeros.
    pub fn make_element(&self, set: &mut [u64], scratch: Scratch<'_>) {
        if let Chain(key) = &self.0 {
            key.strips.join(set, scratch);
        }
    }

    /// Adds h0 e0 + h1 e1 to `sum`. All three are sets.
    pub fn add_syndrome(&self, sum: &mut [u64], error: [&[u64]; 2], scratch: Scratch<'_>) {
        match &self.0 {
            Barrel(key) => key.add_syndrome(sum, error, scratch),
            Chain(key) => key.add_syndrome(sum, error, scratch),
        }
    }

    /// Prepares to count the ones of `syndrome`, which is a set.
    pub fn counters<'s>(&'s self, syndrome: &[u64], scratch: Scratch<'s>) -> SlicedCounters<'s> {
        SlicedCounters(match &self.0 {
            Barrel(key) => Barrel(BarrelCounters::new(key, syndrome, scratch)),
            Chain(key) => Chain(ChainCounters::new(key, syndrome, scratch)),
        })
    }
}

impl SlicedCounters<'_> {
    /// Takes all r counters of half 0 or half 1.
    pub fn count(&mut self, half: usize) {
        match &mut self.0 {
            Barrel(counters) => counters.count(half),
            Chain(counters) => counters.count(half),
        }
    }

    /// Sets `positions` to the set of those whose counter is at least the secret `threshold`.
    pub fn at_least(&mut self, positions: &mut [u64], threshold: u64) {
        match &mut self.0 {
            Barrel(counters) => counters.at_least(positions, threshold),
            Chain(counters) => counters.at_least(positions, threshold),
        }
    }

    /// Updates the scores that go with the set `estimate`, and sets `positions` to the new estimate.
    pub fn rescore(
        &mut self,
        positions: &mut [u64],
        scores: &mut [u64],
        estimate: &[u64],
        scoring: Scoring,
    ) {
        match &mut self.0 {
            Barrel(counters) => counters.rescore(positions, scores, estimate, scoring),
            Chain(counters) => counters.rescore(positions, scores, estimate, scoring),
        }
    }
}
