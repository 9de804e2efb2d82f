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

use velo_cpu::{Block, Scratch, Simd, Vector, dispatch, enter, unrolled};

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
        4 * Block::count(half + GROUP_WORDS) + 2 * element_blocks(r) + product::blocks(half, 1)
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
        let padded = half.next_multiple_of(GROUP_WORDS);
        let (a, b) = (scratch.take(padded), scratch.take(padded));
        let wide = scratch.take((2 * half).next_multiple_of(GROUP_WORDS));
        words::copy_shifted_down(a, product, n + 1);
        words::copy_shifted_down(b, factor, n + 1);
        to_polynomial_basis(simd, a);
        to_polynomial_basis(simd, b);
        wide[2 * half..].fill(0);
        product::multiply(simd, &mut wide[..2 * half], [[&a[..half], &b[..half]]], scratch.lend());
        from_polynomial_basis(simd, wide);

        // The two square roots make one Y, and Y B_i is x^i (1 + x) plus its conjugate.
        let one_sided = scratch.take_zeroed(self.words());
        words::or_shifted_up(one_sided, wide, 1);
        words::add(one_sided, wide);
        self.conjugate(product, one_sided, scratch);
        words::add(product, one_sided);
    }
}

/// The words that the basis changes handle together. Padding a polynomial with zeros is harmless.
type Group = [u64; GROUP_WORDS];
const GROUP_WORDS: usize = 16;

/// Rewrites a sum of B_i as a polynomial in Y.
#[inline(never)]
fn to_polynomial_basis<S: Simd>(simd: S, words: &mut [u64]) {
    enter!(simd, {
        reverse_odd_words(words);
        let groups: &mut [Group] = words.as_chunks_mut().0;
        for level in (0..groups.len().next_power_of_two().ilog2()).rev() {
            fold_groups(groups, 1 << level);
        }
        for group in groups {
            unrolled!(HALF in 8 4 2 1, fold_within(group, HALF));
        }
        reverse_odd_words(words);
        for group in words.as_chunks_mut().0 {
            // A running sum undoes each line of `from_polynomial_basis`.
            update(
                simd,
                group,
                #[inline(always)]
                |vectors| {
                    running_sums(vectors, 0);
                    unrolled!(LEVEL in 0 1 2 3 4, {
                        let lower = simd.splat(LOWER_HALVES[LEVEL]);
                        let mut sums = [vectors[0] & !lower, vectors[1] & !lower, vectors[2] & !lower, vectors[3] & !lower];
                        running_sums(&mut sums, LEVEL + 1);
                        for (vector, sum) in vectors.iter_mut().zip(sums) {
                            *vector = *vector & lower | sum;
                        }
                    });
                },
            );
        }
    });
}

/// Undoes [`to_polynomial_basis`].
#[inline(never)]
fn from_polynomial_basis<S: Simd>(simd: S, words: &mut [u64]) {
    enter!(simd, {
        // Within a word, shifts do the work of mirrors: f(Y) = even(Y^2) + Y odd(Y^2), and Y adds
        // each coefficient to both of its neighbours. The last line goes from x^i + x^-i to B_i.
        for word in words.iter_mut() {
            unrolled!(LEVEL in 4 3 2 1 0, *word ^= *word >> (2 << LEVEL) & !LOWER_HALVES[LEVEL]);
            *word ^= *word >> 1;
        }
        reverse_odd_words(words);
        let groups: &mut [Group] = words.as_chunks_mut().0;
        for group in groups.iter_mut() {
            unrolled!(HALF in 1 2 4 8, fold_within(group, HALF));
        }
        for level in 0..groups.len().next_power_of_two().ilog2() {
            fold_groups(groups, 1 << level);
        }
        reverse_odd_words(words);
    });
}

/// A mirror pairs each even word with an odd one, so this leaves the folds no bits to reverse.
#[inline(always)]
fn reverse_odd_words(words: &mut [u64]) {
    for (i, word) in words.iter_mut().enumerate() {
        *word ^= (*word ^ word.reverse_bits()) & (i as u64 & 1).wrapping_neg();
    }
}

/// The recurrence for blocks of `2 * half` words: adds the mirror image of each one's upper half to
/// its lower.
#[inline(always)]
fn fold_within(group: &mut Group, half: usize) {
    for i in 0..GROUP_WORDS {
        if i & half == 0 {
            group[i] ^= group[i ^ (2 * half - 1)];
        }
    }
}

/// The same for blocks of `2 * half` groups.
#[inline(always)]
fn fold_groups(groups: &mut [Group], half: usize) {
    for upper in (0..groups.len()).filter(|i| i & half != 0) {
        let mirror = groups[upper];
        for (word, mirror) in groups[upper ^ (2 * half - 1)].iter_mut().zip(mirror.iter().rev()) {
            *word ^= mirror;
        }
    }
}

/// Changes a group four vectors at a time, which hides the length of each one's chain.
#[inline(always)]
fn update<S: Simd>(simd: S, group: &mut Group, change: impl Fn(&mut [S::Vector; 4])) {
    for start in (0..GROUP_WORDS.div_ceil(4 * S::LANES)).map(|step| 4 * S::LANES * step) {
        let mut vectors = [simd.splat(0); 4];
        for (i, vector) in vectors.iter_mut().enumerate() {
            *vector = simd.load_padded(group, start + i * S::LANES);
        }
        change(&mut vectors);
        for (i, vector) in vectors.iter().enumerate() {
            vector.store_clipped(group, start + i * S::LANES);
        }
    }
}

/// Adds to each bit all higher ones at a multiple of 2^`first_level`.
#[inline(always)]
fn running_sums<V: Vector>(vectors: &mut [V; 4], first_level: usize) {
    for level in first_level..6 {
        for vector in &mut *vectors {
            *vector = *vector ^ vector.shift_right(1 << level);
        }
    }
}
