//! The Black-Gray-Flip decoder of BIKE v5.1.

use crate::kem::Parameters;
use crate::ring::Polynomial;

/// Runs five iterations on `syndrome`, and returns the estimate (e0, e1).
pub fn decode(
    parameters: &Parameters,
    h: &[Polynomial; 2],
    syndrome: &Polynomial,
) -> [Polynomial; 2] {
    let zero = Polynomial::from_support(parameters.r, &[]);
    let mut decoder = Decoder { h, syndrome: syndrome.clone(), estimate: [zero.clone(), zero] };
    let masked_threshold = parameters.d.div_ceil(2) + 1;
    for iteration in 0..5 {
        let threshold = parameters.threshold(decoder.syndrome.weight());
        let first = decoder.counters();
        let black = |block: usize, j: usize| first[block][j] >= threshold;
        let gray = |block: usize, j: usize| (threshold - 3..threshold).contains(&first[block][j]);
        decoder.flip(black);
        if iteration == 0 {
            let second = decoder.counters();
            decoder.flip(|block, j| black(block, j) && second[block][j] >= masked_threshold);
            let third = decoder.counters();
            decoder.flip(|block, j| gray(block, j) && third[block][j] >= masked_threshold);
        }
    }
    decoder.estimate
}

struct Decoder<'a> {
    h: &'a [Polynomial; 2],
    syndrome: Polynomial,
    estimate: [Polynomial; 2],
}

impl Decoder<'_> {
    fn counters(&self) -> [Vec<usize>; 2] {
        self.h.each_ref().map(|h| self.syndrome.counters(&h.support()))
    }

    fn flip(&mut self, chosen: impl Fn(usize, usize) -> bool) {
        for block in 0..2 {
            let flips =
                Polynomial((0..self.syndrome.r()).map(|j| chosen(block, j).into()).collect());
            self.estimate[block] = self.estimate[block].add(&flips);
            self.syndrome = self.syndrome.add(&self.h[block].mul(&flips));
        }
    }
}
