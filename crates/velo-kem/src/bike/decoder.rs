//! The Black-Gray-Flip decoder (Drucker, Gueron and Kostic), in constant time.

use velo_cpu::Scratch;
use velo_cpu::ct::Mask;
use velo_ring::Ring;
use velo_ring::counters::{self, Counters, MAX_WEIGHT};

use super::{Key, Parameters, max};

const ITERATIONS: usize = 5;
/// How far below the threshold a counter is gray.
const GRAY_MARGIN: u64 = 3;
/// Two products together are faster, but need more scratch than a small stack has beside a key.
const JOINT_PRODUCTS: usize = if cfg!(feature = "alloc") { 2 } else { 1 };

/// T(S) = max(floor(a S + b), (d + 1) / 2) in fixed point, since S is secret and may not be divided.
pub struct Threshold {
    intercept: u64,
    slope: u64,
    minimum: u64,
}

impl Threshold {
    /// Rounding the constants up at this precision moves no value across an integer.
    const FRACTION_BITS: u32 = 48;

    /// From b and a in units of 10^-8.
    pub const fn new(intercept: u128, slope: u128, d: u64) -> Self {
        Self {
            intercept: (intercept << Self::FRACTION_BITS).div_ceil(100_000_000) as u64,
            slope: (slope << Self::FRACTION_BITS).div_ceil(100_000_000) as u64,
            minimum: d.div_ceil(2),
        }
    }

    fn at(&self, syndrome_weight: u64) -> u64 {
        let line = (self.intercept + self.slope * syndrome_weight) >> Self::FRACTION_BITS;
        Mask::less_than(line, self.minimum).select(self.minimum, line)
    }
}

/// The scratch of [`black_gray_flip`].
pub const fn blocks(parameters: &Parameters) -> usize {
    let Parameters { r, d, .. } = *parameters;
    let step = max(
        Counters::blocks(r, d),
        max(Ring::mul_blocks(r, JOINT_PRODUCTS), counters::schedule_blocks(r, d)),
    );
    3 * parameters.element_blocks() + step
}

/// Sets `estimate` to the decoder's (e0, e1) for `syndrome`, whether or not that explains it.
pub fn black_gray_flip(
    parameters: &Parameters,
    ring: Ring,
    estimate: [&mut [u64]; 2],
    key: &Key<'_>,
    syndrome: &[u64],
    mut scratch: Scratch<'_>,
) {
    let mut fresh = [[0; MAX_WEIGHT]; 2];
    let schedules = match key.schedules {
        Some((backend, kept)) if backend == ring.backend() => kept,
        _ => {
            for (schedule, support) in fresh.iter_mut().zip(key.supports) {
                counters::schedule(ring, &mut schedule[..parameters.d], support, scratch.lend());
            }
            fresh.each_ref().map(|schedule| &schedule[..parameters.d])
        }
    };
    let [residual, gray0, gray1] = [(); 3].map(|()| scratch.take(ring.words()));
    let mut decoder = Decoder {
        parameters,
        ring,
        key,
        schedules,
        estimate,
        gray: [gray0, gray1],
        residual,
        scratch,
    };
    decoder.estimate.iter_mut().for_each(|half| half.fill(0));
    decoder.residual.copy_from_slice(syndrome);

    decoder.flip(Step::First);
    // The specification updates the syndrome after each step. Nothing reads the last update.
    for step in [Step::Black, Step::Gray].into_iter().chain([Step::Plain; ITERATIONS - 1]) {
        decoder.update_residual(syndrome);
        decoder.flip(step);
    }
}

/// Which positions a step may flip.
#[derive(Clone, Copy)]
enum Step {
    /// Any that reaches T(|s|). It also marks the gray ones.
    First,
    /// Those that the first step flipped, which are the whole estimate so far.
    Black,
    /// Those that the first step nearly flipped.
    Gray,
    /// Any that reaches T(|s|).
    Plain,
}

struct Decoder<'a> {
    parameters: &'a Parameters,
    ring: Ring,
    key: &'a Key<'a>,
    schedules: [&'a [u32]; 2],
    estimate: [&'a mut [u64]; 2],
    gray: [&'a mut [u64]; 2],
    /// The syndrome less that of the estimate. [`Decoder::flip`] uses it up.
    residual: &'a mut [u64],
    scratch: Scratch<'a>,
}

impl Decoder<'_> {
    fn update_residual(&mut self, syndrome: &[u64]) {
        self.residual.copy_from_slice(syndrome);
        let ([h0, h1], [e0, e1]) = (self.key.halves, &self.estimate);
        let terms: [[&[u64]; 2]; 2] = [[h0, e0], [h1, e1]];
        for &joint in terms.as_chunks::<JOINT_PRODUCTS>().0 {
            self.ring.mul_add(self.residual, joint, self.scratch.lend());
        }
    }

    fn flip(&mut self, step: Step) {
        let threshold = match step {
            Step::First | Step::Plain => {
                self.parameters.threshold.at(self.ring.weight(self.residual))
            }
            Step::Black | Step::Gray => self.parameters.threshold.minimum + 1,
        };
        let mut counters = Counters::new(self.ring, self.residual, self.scratch.lend());
        let reached = &mut *self.residual;
        for ((schedule, estimate), gray) in
            self.schedules.iter().zip(&mut self.estimate).zip(&mut self.gray)
        {
            counters.count(schedule);
            counters.at_least(reached, threshold);
            if let Step::First = step {
                counters.at_least(gray, threshold - GRAY_MARGIN);
            }
            let words = estimate.iter_mut().zip(&mut **gray).zip(&*reached);
            match step {
                Step::First => {
                    words.for_each(|((e, gray), &black)| (*e, *gray) = (black, *gray & !black))
                }
                Step::Black => words.for_each(|((e, _), reached)| *e &= !reached),
                Step::Gray => words.for_each(|((e, gray), reached)| *e ^= *gray & reached),
                Step::Plain => words.for_each(|((e, _), reached)| *e ^= reached),
            }
        }
    }
}

/// [`black_gray_flip`] on encodings, with the scratch of a decapsulation.
pub fn decode_syndrome(
    parameters: &Parameters,
    encoded: &mut [u8],
    key: &Key<'_>,
    syndrome: &[u8],
    mut scratch: Scratch<'_>,
) {
    let ring = parameters.ring();
    let [e0, e1, element] = [(); 3].map(|()| scratch.take(ring.words()));
    ring.decode(element, syndrome);
    black_gray_flip(parameters, ring, [e0, e1], key, element, scratch);
    ring.encode(encoded, e0);
    ring.encode(&mut encoded[ring.bytes()..], e1);
}

#[cfg(test)]
mod tests {
    use crate::levels::Storage;
    use crate::{BikeL1, BikeL3, BikeL5};

    #[test]
    fn thresholds_equal_the_floating_point_rule_at_every_weight() {
        for (level, parameters) in
            [(1, BikeL1::PARAMETERS), (3, BikeL3::PARAMETERS), (5, BikeL5::PARAMETERS)]
        {
            let model = velo_model::kem::Parameters::level(level);
            for weight in 0..=parameters.r {
                assert_eq!(parameters.threshold.at(weight as u64), model.threshold(weight) as u64);
            }
        }
    }
}
