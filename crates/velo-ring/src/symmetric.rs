//! The subring of elements that equal their conjugate a(1/x), whose product is half as long.
//!
//! This is multiplication in a type-II optimal normal basis by way of a polynomial basis, after
//! von zur Gathen, Shokrollahi and Shokrollahi. Let r = 2n + 1, Y = x + 1/x and
//! B_i = x^-i + ... + x^i. A symmetric element of even weight is fixed by its top n coefficients
//! a_i, and equals sqrt(Y) * sum a_i B_i. Each B_i is a polynomial of degree i in Y, since
//!
//! ```text
//! B_(k+i) = Y^k B_i + B_(k-1-i)      for k a power of two and i < k.
//! ```
//!
//! So two elements are multiplied as polynomials of n bits in Y, for a third of the carry-less
//! multiplies of a full product.

use velo_cpu::{Block, Scratch, Simd, dispatch, enter};

use crate::ring::element_blocks;
use crate::words::{self, LOWER_HALVES};
use crate::{Ring, product};

impl Ring {
    /// `conjugate(x) = element(1/x)`. The scratch holds one element.
    pub fn conjugate(self, conjugate: &mut [u64], element: &[u64], mut scratch: Scratch<'_>) {
        dispatch!(self.backend(), |_simd| {
            let reversed = scratch.take(self.words());
            for (reversed, word) in reversed.iter_mut().zip(element.iter().rev()) {
                *reversed = word.reverse_bits();
            }
            words::copy_shifted_down(conjugate, reversed, 64 * self.words() - 1 - self.r());
            conjugate[0] |= element[0] & 1;
            self.clear_padding(conjugate);
        });
    }

    /// `product *= factor`, where both are symmetric and of even weight.
    pub fn mul_symmetric(self, product: &mut [u64], factor: &[u64], scratch: Scratch<'_>) {
        dispatch!(self.backend(), |simd| self.mul_symmetric_on(simd, product, factor, scratch));
    }

    /// The scratch of [`Ring::mul_symmetric`].
    pub const fn mul_symmetric_blocks(r: usize) -> usize {
        let half = (r / 2).div_ceil(64);
        4 * Block::count(half + 1) + 2 * element_blocks(r) + product::blocks(half)
    }

    #[inline(always)]
    fn mul_symmetric_on<S: Simd>(
        self,
        simd: S,
        product: &mut [u64],
        factor: &[u64],
        mut scratch: Scratch<'_>,
    ) {
        let n = self.r() / 2;
        let half = n.div_ceil(64);
        let (a, b, wide) = (scratch.take(half), scratch.take(half), scratch.take(2 * half + 1));
        words::copy_shifted_down(a, product, n + 1);
        words::copy_shifted_down(b, factor, n + 1);
        to_polynomial_basis(simd, a);
        to_polynomial_basis(simd, b);
        wide[2 * half] = 0;
        product::multiply(simd, &mut wide[..2 * half], a, b, scratch.lend());
        from_polynomial_basis(simd, &mut wide[..2 * half]);

        // The two square roots make one Y, and Y B_i is x^i (1 + x) plus its conjugate.
        let one_sided = scratch.take_zeroed(self.words());
        words::or_shifted_up(one_sided, wide, 1);
        words::add(one_sided, wide);
        self.conjugate(product, one_sided, scratch);
        words::add(product, one_sided);
    }
}

/// Rewrites a sum of B_i as a polynomial in Y.
fn to_polynomial_basis<S: Simd>(simd: S, words: &mut [u64]) {
    enter!(simd, {
        reverse_odd_words(words);
        for level in (0..words.len().next_power_of_two().ilog2()).rev() {
            fold_upper_halves(words, 1 << level);
        }
        reverse_odd_words(words);
        for word in words {
            *word = word_to_polynomial_basis(*word);
        }
    });
}

/// Undoes [`to_polynomial_basis`].
fn from_polynomial_basis<S: Simd>(simd: S, words: &mut [u64]) {
    enter!(simd, {
        for word in words.iter_mut() {
            *word = word_from_polynomial_basis(*word);
        }
        reverse_odd_words(words);
        for level in 0..words.len().next_power_of_two().ilog2() {
            fold_upper_halves(words, 1 << level);
        }
        reverse_odd_words(words);
    });
}

/// A mirror pairs each even word with an odd one, so this leaves the folds no bits to reverse.
#[inline(always)]
fn reverse_odd_words(words: &mut [u64]) {
    for [_, odd] in words.as_chunks_mut().0 {
        *odd = odd.reverse_bits();
    }
}

/// The recurrence for k = 64 * `half`: adds the mirror image of each block's upper half to its lower.
#[inline(always)]
fn fold_upper_halves(mut words: &mut [u64], half: usize) {
    while let Some((lower, rest)) = words.split_at_mut_checked(half) {
        let (upper, rest) = rest.split_at_mut(half.min(rest.len()));
        for (lower, upper) in lower.iter_mut().rev().zip(upper) {
            *lower ^= *upper;
        }
        words = rest;
    }
}

/// Within a word, shifts do the work of mirrors: f(Y) = even(Y^2) + Y odd(Y^2), and multiplying by
/// Y adds each coefficient to both of its neighbours. The last line goes from x^i + x^-i to B_i.
#[inline(always)]
fn word_from_polynomial_basis(mut word: u64) -> u64 {
    for level in (0..5).rev() {
        word ^= word >> (2 << level) & !LOWER_HALVES[level];
    }
    word ^ word >> 1
}

/// Undoes each line of [`word_from_polynomial_basis`] by a running sum.
#[inline(always)]
fn word_to_polynomial_basis(mut word: u64) -> u64 {
    let running_sum = |word: u64, first_level: usize| {
        (first_level..6).fold(word, |sum, level| sum ^ sum >> (1 << level))
    };
    word = running_sum(word, 0);
    for (level, lower) in LOWER_HALVES[..5].iter().enumerate() {
        word = word & lower | running_sum(word & !lower, level + 1);
    }
    word
}
