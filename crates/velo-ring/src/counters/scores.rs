//! One pass of a [`DecoderSchedule`](crate::DecoderSchedule), on bit planes.
//!
//! A score is stored with 16 added, in five bits. The top one is then the position's bit of the
//! estimate, so only the other four need planes of their own.

use velo_cpu::ct::Mask;
use velo_cpu::{Simd, Vector, unrolled};

use crate::schedule::Pass;

/// The planes of a counter.
pub const COUNTER_BITS: usize = 8;
/// The planes of a score beside the estimate.
pub const SCORE_BITS: usize = 4;
const BIAS: u64 = 1 << SCORE_BITS;
/// The threshold and the memory are in eighths.
const FRACTION_BITS: usize = 3;
/// A new score before it is clamped is within ±512, given the limits of a pass.
const SUM_BITS: usize = 10;
/// An offset that clamps any score, whatever is recalled of it.
const DECISIVE: u64 = 4 * BIAS;

/// Where a pass stands in a decoding, which is public.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Every score is the least and the estimate is empty, so neither is read.
    First,
    Middle,
    /// Only the estimate is written.
    Last,
}

/// What a pass adds to the scores, at one weight of the syndrome.
#[derive(Clone, Copy)]
pub struct Scoring {
    /// Public.
    memory: u8,
    pub(super) stage: Stage,
    /// The secret part of a new stored score that all positions share: its eighths,
    fraction: u64,
    /// and its whole part outside the estimate,
    outside: u64,
    /// and inside it, where the counter is inverted to 255 - σ and this makes that a vote.
    inside: u64,
}

impl Scoring {
    /// A pass that reads and writes all scores.
    pub fn new(pass: Pass, d: usize, syndrome_weight: u64) -> Self {
        let biases = (8 - u64::from(pass.memory)) * BIAS;
        let eighths = biases.wrapping_sub(pass.threshold(syndrome_weight));
        let outside = eighths >> FRACTION_BITS;
        let inside = outside.wrapping_add((d as i64 + i64::from(pass.hold) - 255) as u64);
        // Old scores must not undo an estimate that explains the syndrome. All its counters are 0.
        let is_done = Mask::equal(syndrome_weight, 0);
        Self {
            memory: pass.memory,
            stage: Stage::Middle,
            fraction: eighths,
            outside: is_done.select(DECISIVE.wrapping_neg(), outside),
            inside: is_done.select(DECISIVE.wrapping_sub(255), inside),
        }
    }

    /// The same pass, without the work that its stage does not need.
    pub fn at(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    #[inline(always)]
    pub fn on<S: Simd>(self, simd: S) -> SlicedScoring<S::Vector> {
        // Without the bias, the sign of the sum is that of the score.
        let bias = if self.stage == Stage::Last { BIAS } else { 0 };
        let (outside, inside) = (self.outside.wrapping_sub(bias), self.inside.wrapping_sub(bias));
        SlicedScoring {
            memory: self.memory,
            stage: self.stage,
            zero: simd.splat(0),
            fraction: planes(simd, self.fraction),
            outside: planes(simd, outside),
            differences: planes(simd, outside ^ inside),
        }
    }
}

/// The low bits of a secret, each in every position.
#[inline(always)]
fn planes<S: Simd, const N: usize>(simd: S, value: u64) -> [S::Vector; N] {
    let mut planes = [simd.splat(0); N];
    for (bit, plane) in planes.iter_mut().enumerate() {
        *plane = simd.splat(Mask::bit(value, bit as u32).word());
    }
    planes
}

/// A [`Scoring`] as planes.
pub struct SlicedScoring<V> {
    memory: u8,
    stage: Stage,
    zero: V,
    fraction: [V; FRACTION_BITS],
    /// The whole part of the offset, and the bits of it that differ inside the estimate.
    outside: [V; SUM_BITS],
    differences: [V; SUM_BITS],
}

impl<V: Vector> SlicedScoring<V> {
    /// Updates one vector of scores in a middle pass, and gives its new part of the estimate.
    #[inline(always)]
    pub fn update(
        &self,
        scores: &mut [V; SCORE_BITS],
        estimate: V,
        counters: [V; COUNTER_BITS],
    ) -> V {
        let sum = self.vote_and_memory(scores, estimate, counters);
        clamp(scores, self.add_offset(sum, estimate))
    }

    /// The same at any stage.
    #[inline(always)]
    pub(super) fn update_at_stage(
        &self,
        scores: &mut [V; SCORE_BITS],
        estimate: V,
        counters: [V; COUNTER_BITS],
    ) -> V {
        if self.stage == Stage::First {
            let mut sum = [self.zero; SUM_BITS];
            sum[..COUNTER_BITS].copy_from_slice(&counters);
            return clamp(scores, self.add_offset(sum, self.zero));
        }
        let sum = self.vote_and_memory(scores, estimate, counters);
        if self.stage == Stage::Middle {
            return clamp(scores, self.add_offset(sum, estimate));
        }
        // The sign needs only the carries.
        let mut carry = self.zero;
        for (bit, sum) in sum[..SUM_BITS - 1].iter().enumerate() {
            carry = sum.majority(self.offset(bit, estimate), carry);
        }
        !(self.offset(SUM_BITS - 1, estimate) ^ carry)
    }

    #[inline(always)]
    fn vote_and_memory(
        &self,
        scores: &[V; SCORE_BITS],
        estimate: V,
        counters: [V; COUNTER_BITS],
    ) -> [V; SUM_BITS] {
        let recalled = self.recall(scores, estimate);
        let mut sum = [self.zero; SUM_BITS];
        let mut carry = self.zero;
        for bit in 0..COUNTER_BITS {
            let vote = counters[bit] ^ estimate;
            (sum[bit], carry) = match bit {
                0 => (vote ^ recalled[0], vote & recalled[0]),
                1..=SCORE_BITS => vote.full_add(recalled[bit], carry),
                _ => (vote ^ carry, vote & carry),
            };
        }
        sum[COUNTER_BITS] = carry;
        sum
    }

    #[inline(always)]
    fn offset(&self, bit: usize, estimate: V) -> V {
        self.outside[bit] ^ (self.differences[bit] & estimate)
    }

    #[inline(always)]
    fn add_offset(&self, mut sum: [V; SUM_BITS], estimate: V) -> [V; SUM_BITS] {
        let mut carry = self.zero;
        for (bit, sum) in sum.iter_mut().enumerate() {
            (*sum, carry) = sum.full_add(self.offset(bit, estimate), carry);
        }
        sum
    }

    /// (memory × stored score + fraction) / 8, in at most two additions of the public memory's bits.
    #[inline(always)]
    fn recall(&self, &[a, b, c, d]: &[V; SCORE_BITS], estimate: V) -> [V; SCORE_BITS + 1] {
        let stored = [a, b, c, d, estimate];
        let mut product = [self.zero; FRACTION_BITS + SCORE_BITS + 1];
        product[..FRACTION_BITS].copy_from_slice(&self.fraction);
        if self.memory >= 6 {
            // It is cheaper to take away what is forgotten.
            product[FRACTION_BITS..].copy_from_slice(&stored);
            unrolled!(SHIFT in 0 1, if 8 - self.memory == 1 << SHIFT {
                let mut borrow = self.zero;
                for (bit, rest) in product[SHIFT..].iter_mut().enumerate() {
                    let term = *stored.get(bit).unwrap_or(&self.zero);
                    (*rest, borrow) =
                        (*rest ^ term ^ borrow, (term & borrow) | (!*rest & (term | borrow)));
                }
            });
        } else {
            unrolled!(SHIFT in 0 1 2, if self.memory >> SHIFT & 1 == 1 {
                let mut carry = self.zero;
                for (sum, &term) in product[SHIFT..].iter_mut().zip(&stored) {
                    (*sum, carry) = sum.full_add(term, carry);
                }
                // The smaller terms do not reach this far.
                product[SHIFT + stored.len()] = carry;
            });
        }
        let [_, _, _, whole @ ..] = product;
        whole
    }
}

/// Stores a sum as the nearest score, and gives its bit of the estimate.
#[inline(always)]
fn clamp<V: Vector>(scores: &mut [V; SCORE_BITS], sum: [V; SUM_BITS]) -> V {
    let [.., a, b, c, d, is_negative] = sum;
    let overflows = a | b | c | d;
    for (score, &sum) in scores.iter_mut().zip(&sum) {
        *score = (sum | overflows) & !is_negative;
    }
    (sum[SCORE_BITS] | overflows) & !is_negative
}
