//! One pass of a [`DecoderSchedule`](crate::DecoderSchedule), on bit planes.
//!
//! A score is stored with 16 added, in five bits. The top one is then the position's bit of the
//! estimate, so only the other four need planes of their own.

use velo_cpu::ct::Mask;
use velo_cpu::{Simd, Vector};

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

/// What a pass adds to the scores, at one weight of the syndrome.
#[derive(Clone, Copy)]
pub struct Scoring {
    /// Public.
    memory: u8,
    /// The secret part of a new stored score that all positions share, in eighths.
    offset: u64,
    /// A position in the estimate has its counter inverted to 255 - σ. This makes that its vote.
    inside: u64,
}

impl Scoring {
    pub fn new(pass: Pass, d: usize, syndrome_weight: u64) -> Self {
        let biases = (8 - u64::from(pass.memory)) * BIAS;
        Self {
            memory: pass.memory,
            offset: biases.wrapping_sub(pass.threshold(syndrome_weight)),
            inside: (d as i64 + i64::from(pass.hold) - 255) as u64,
        }
    }

    #[inline(always)]
    pub fn on<S: Simd>(self, simd: S) -> SlicedScoring<S::Vector> {
        let outside = self.offset >> FRACTION_BITS;
        SlicedScoring {
            memory: self.memory,
            zero: simd.splat(0),
            fraction: planes(simd, self.offset),
            outside: planes(simd, outside),
            differences: planes(simd, outside ^ outside.wrapping_add(self.inside)),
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
    zero: V,
    fraction: [V; FRACTION_BITS],
    /// The whole part of the offset, and the bits of it that differ inside the estimate.
    outside: [V; SUM_BITS],
    differences: [V; SUM_BITS],
}

impl<V: Vector> SlicedScoring<V> {
    /// Updates one vector of scores, and gives its new part of the estimate.
    #[inline(always)]
    pub fn update(
        &self,
        scores: &mut [V; SCORE_BITS],
        estimate: V,
        counters: [V; COUNTER_BITS],
    ) -> V {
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
        (sum[COUNTER_BITS], carry) = (carry, self.zero);
        for (bit, sum) in sum.iter_mut().enumerate() {
            let offset = self.outside[bit] ^ (self.differences[bit] & estimate);
            (*sum, carry) = sum.full_add(offset, carry);
        }

        let [.., a, b, c, d, is_negative] = sum;
        let overflows = a | b | c | d;
        for (score, &sum) in scores.iter_mut().zip(&sum) {
            *score = (sum | overflows) & !is_negative;
        }
        (sum[SCORE_BITS] | overflows) & !is_negative
    }

    /// (memory × stored score + fraction) / 8, by one addition for each one of the public memory.
    #[inline(always)]
    fn recall(&self, &[a, b, c, d]: &[V; SCORE_BITS], estimate: V) -> [V; SCORE_BITS + 1] {
        let stored = [a, b, c, d, estimate];
        if self.memory == 8 {
            return stored;
        }
        let mut product = [self.zero; FRACTION_BITS + SCORE_BITS + 1];
        product[..FRACTION_BITS].copy_from_slice(&self.fraction);
        velo_cpu::unrolled!(SHIFT in 0 1 2, if self.memory >> SHIFT & 1 == 1 {
            let mut carry = self.zero;
            for (sum, &term) in product[SHIFT..].iter_mut().zip(&stored) {
                (*sum, carry) = sum.full_add(term, carry);
            }
            // The smaller terms do not reach this far.
            product[SHIFT + stored.len()] = carry;
        });
        let [_, _, _, whole @ ..] = product;
        whole
    }
}
