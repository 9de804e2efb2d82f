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
pub use scores::{COUNTER_BITS, SCORE_BITS, Scoring, Stage};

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

/// How many planes a sum may keep before it must propagate carries.
#[derive(Clone, Copy)]
enum Room {
    Ample,
    Tight,
}

impl<'a> CheckMatrix<'a> {
    /// The scratch for a matrix, one [`CheckMatrix::set_of`], one [`CheckMatrix::room_to_count`], and
    /// any other call after those.
    pub const fn blocks(r: usize, weight: usize) -> usize {
        Self::blocks_in(Room::Ample, r, weight)
    }

    /// The same for a small stack. With less than [`CheckMatrix::blocks`], counting is a little slower.
    pub const fn least_blocks(r: usize, weight: usize) -> usize {
        Self::blocks_in(Room::Tight, r, weight)
    }

    const fn blocks_in(room: Room, r: usize, weight: usize) -> usize {
        let (barrel, chain) =
            (BarrelKey::blocks(room, r, weight), ChainKey::blocks(room, r, weight));
        element_blocks(r) + if chain::IS_BUILT && chain > barrel { chain } else { barrel }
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

    /// Room for the scores of one half, in a layout of the counters' own. The first pass fills it.
    pub fn room_for_scores<'s>(&self, scratch: &mut Scratch<'s>) -> &'s mut [u64] {
        let plane = match &self.0 {
            Barrel(key) => key.plane_words(),
            Chain(key) => key.strips.words(),
        };
        scratch.take(SCORE_BITS * plane)
    }

    /// The set of an element's ones.
    pub fn set_of<'s>(&self, element: &[u64], scratch: &mut Scratch<'s>) -> &'s [u64] {
        let set = scratch.take(self.set_words());
        match &self.0 {
            Barrel(key) => set.copy_from_slice(&element[..key.ring.words()]),
            Chain(key) => key.strips.split(set, element, scratch.lend()),
        }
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

    /// Room that starts with a set, for [`CheckMatrix::counters_in`].
    pub fn room_to_count<'s>(&self, scratch: &mut Scratch<'s>) -> &'s mut [u64] {
        scratch.take(match &self.0 {
            Barrel(key) => key.window_words(),
            Chain(key) => key.strips.words(),
        })
    }

    /// Prepares to count the ones of `syndrome`, which is a set.
    pub fn counters<'s>(
        &'s self,
        syndrome: &[u64],
        mut scratch: Scratch<'s>,
    ) -> SlicedCounters<'s> {
        let room = self.room_to_count(&mut scratch);
        room[..self.set_words()].copy_from_slice(syndrome);
        self.counters_in(room, scratch)
    }

    /// The same for a syndrome at the start of a [`CheckMatrix::room_to_count`], which is overwritten.
    pub fn counters_in<'s>(
        &'s self,
        syndrome: &'s mut [u64],
        scratch: Scratch<'s>,
    ) -> SlicedCounters<'s> {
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

    /// Updates the set `estimate`, and the scores that go with it.
    pub fn rescore(&mut self, estimate: &mut [u64], scores: &mut [u64], scoring: Scoring) {
        match &mut self.0 {
            Barrel(counters) => counters.rescore(estimate, scores, scoring),
            Chain(counters) => counters.rescore(estimate, scores, scoring),
        }
    }
}
