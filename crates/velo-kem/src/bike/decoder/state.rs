//! What every constant-time bit-flipping decoder works on.

use velo_cpu::Scratch;
use velo_ring::Ring;
use velo_ring::counters::{CheckMatrix, Scoring, SlicedCounters};

use crate::bike::error_vector::ErrorVector;
use crate::bike::{ParityCheck, element_blocks};

/// One syndrome, and the estimate of its error.
///
/// Every set of positions here is in the order of the [`CheckMatrix`], so a decoder may combine
/// sets bit by bit and take their weights, but may not look at single positions.
pub struct DecoderState<'a> {
    /// (e0, e1), at first zero.
    pub estimate: [&'a mut [u64]; 2],
    pub ring: Ring,
    checks: CheckMatrix<'a>,
    majority: u64,
    syndrome: &'a [u64],
    /// It starts with the syndrome less that of the estimate, unless it is stale.
    residual: &'a mut [u64],
    is_stale: bool,
    scratch: Scratch<'a>,
}

impl<'a> DecoderState<'a> {
    /// The scratch for a decoder that takes one [`DecoderState::empty_set`].
    pub const fn blocks(r: usize, d: usize) -> usize {
        3 * element_blocks(r) + CheckMatrix::blocks(r, d)
    }

    /// Lets `decode` work on the syndrome that `error` brings as its e1, and sets `error` to the estimate.
    #[inline(always)]
    pub fn decode<T>(
        ring: Ring,
        error: &'a mut ErrorVector<'_>,
        key: ParityCheck<'a>,
        mut scratch: Scratch<'a>,
        decode: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let checks = CheckMatrix::new(ring, key.supports, key.halves, &mut scratch);
        let syndrome = checks.set_of(error.halves()[1], &mut scratch);
        let residual = checks.room_to_count(&mut scratch);
        residual[..syndrome.len()].copy_from_slice(syndrome);
        let estimate = error.cleared_blocks().map(|half| &mut half[..checks.set_words()]);
        let majority = key.supports[0].len().div_ceil(2) as u64;
        let mut state =
            Self { estimate, ring, checks, majority, syndrome, residual, is_stale: false, scratch };
        let result = decode(&mut state);
        for half in state.estimate {
            state.checks.make_element(half, state.scratch.lend());
        }
        result
    }

    /// M = (d + 1) / 2.
    pub fn majority(&self) -> u64 {
        self.majority
    }

    /// Room to mark positions of each half.
    pub fn empty_set(&mut self) -> [&'a mut [u64]; 2] {
        [(); 2].map(|()| self.scratch.take_zeroed(self.checks.set_words()))
    }

    /// Room for the scores of each half.
    pub fn room_for_scores(&mut self) -> [&'a mut [u64]; 2] {
        [(); 2].map(|()| self.checks.room_for_scores(&mut self.scratch))
    }

    /// The weight of the syndrome that the estimate leaves.
    pub fn syndrome_weight(&mut self) -> u64 {
        self.update_residual();
        self.ring.weight(&self.residual[..self.syndrome.len()])
    }

    /// Takes all counters from that syndrome, and lets `flip` change each half of the estimate.
    pub fn step(&mut self, mut flip: impl FnMut(Half<'_, '_>)) {
        self.update_residual();
        let mut scratch = self.scratch.lend();
        let spare = scratch.take(self.checks.set_words());
        let mut counters = self.checks.counters_in(self.residual, scratch);
        for (index, estimate) in self.estimate.iter_mut().enumerate() {
            counters.count(index);
            flip(Half { index, estimate, counters: &mut counters, spare });
        }
        self.estimate_changed();
    }

    /// The step of a schedule, which needs no spare set.
    pub fn rescore(&mut self, scores: &mut [&mut [u64]; 2], scoring: Scoring) {
        self.update_residual();
        let mut counters = self.checks.counters_in(self.residual, self.scratch.lend());
        for (index, estimate) in self.estimate.iter_mut().enumerate() {
            counters.count(index);
            counters.rescore(estimate, scores[index], scoring);
        }
        self.estimate_changed();
    }

    /// Flips every position whose counter reaches `threshold`.
    pub fn flip_all(&mut self, threshold: u64) {
        self.step(|Half { estimate, counters, spare, .. }| {
            counters.at_least(spare, threshold);
            estimate.iter_mut().zip(&*spare).for_each(|(e, reached)| *e ^= reached);
        });
    }

    /// Flips every marked position whose counter reaches `threshold`.
    pub fn flip_among(&mut self, marked: &[&mut [u64]; 2], threshold: u64) {
        self.step(|Half { index, estimate, counters, spare }| {
            counters.at_least(spare, threshold);
            for ((e, marked), reached) in estimate.iter_mut().zip(&*marked[index]).zip(&*spare) {
                *e ^= marked & reached;
            }
        });
    }

    /// Must follow any change to the estimate outside a step.
    pub fn estimate_changed(&mut self) {
        self.is_stale = true;
    }

    /// The specification does this after each step. Here an update that nothing reads is saved.
    fn update_residual(&mut self) {
        if !core::mem::take(&mut self.is_stale) {
            return;
        }
        let (residual, [e0, e1]) = (&mut self.residual[..self.syndrome.len()], &self.estimate);
        residual.copy_from_slice(self.syndrome);
        self.checks.add_syndrome(residual, [e0, e1], self.scratch.lend());
    }
}

/// One half of the positions, during a step.
pub struct Half<'a, 'c> {
    /// 0 or 1.
    pub index: usize,
    pub estimate: &'a mut [u64],
    pub counters: &'a mut SlicedCounters<'c>,
    /// Room for one set.
    pub spare: &'a mut [u64],
}
