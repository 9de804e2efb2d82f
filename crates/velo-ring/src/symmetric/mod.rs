//! The subring of elements that equal their conjugate a(1/x), whose product is half as long.
//!
//! This is multiplication in a type-II optimal normal basis by way of a polynomial basis, after
//! von zur Gathen, Shokrollahi and Shokrollahi. Let r = 2n + 1, Y = x + 1/x and
//! B_i = x^-i + ... + x^i. A symmetric element of even weight is fixed by its top n coefficients
//! a_i, which we call its *half*, and equals sqrt(Y) * sum a_i B_i. Each B_i is a polynomial of
//! degree i in Y, since
//!
//! ```text
//! B_(k+i) = Y^k B_i + B_(k-1-i)      for k a power of two and i < k.
//! ```
//!
//! So two elements are multiplied as polynomials of n bits in Y, for a third of the carry-less
//! multiplies of a full product.
//!
//! The change of basis is `by_bytes` wherever vectors can shuffle bytes, and otherwise `by_words`.

mod by_bytes;
mod by_words;
mod fold;
mod network;
mod powers;
pub mod subfield;

use velo_cpu::{Block, Scratch, Simd, dispatch, dispatch_gfni};

use crate::words::{Window, with_known};
use crate::{Ring, product, words};
use by_words::GROUP_WORDS;
use fold::{MARGIN_WORDS, fold, mirror, reverse, with_margins};
pub use powers::HalfSquaring;

/// Either change of basis works on whole units.
const UNIT_WORDS: usize = 4 * Block::WORDS;

impl Ring {
    /// The length of a half, with its padding of zeros. A half starts on a block.
    pub const fn half_words(r: usize) -> usize {
        (r / 2 / 64 + 1).next_multiple_of(UNIT_WORDS)
    }

    /// `conjugate(x) = element(1/x)`. The scratch holds one element.
    pub fn conjugate(self, conjugate: &mut [u64], element: &[u64], mut scratch: Scratch<'_>) {
        dispatch_gfni!(self.backend(), |simd| {
            let reversed = scratch.take(self.words().next_multiple_of(Block::WORDS));
            reverse(simd, reversed, element);
            words::copy_shifted_down(simd, conjugate, reversed, 64 * reversed.len() - 1 - self.r());
            conjugate[0] |= element[0] & 1;
            self.clear_padding(conjugate);
        });
    }

    /// Sets `element` to the symmetric one of even weight that has this half.
    pub fn unfold(self, element: &mut [u64], half: &[u64], mut scratch: Scratch<'_>) {
        let both = scratch.take(2 * half.len());
        dispatch_gfni!(self.backend(), |simd| {
            mirror(simd, both, half);
            words::copy_shifted_down(simd, element, both, 64 * half.len() - 1 - self.r() / 2);
        });
    }

    /// Sets `norm` to the half of Y^2 a(x) a(1/x), for one product of halves.
    ///
    /// Let s and t be the sums of a and of xa with their conjugates. Then Ya = s/x + t, and its
    /// product with its conjugate is (s + t)^2 + Yst.
    pub fn scaled_norm(self, norm: &mut [u64], a: &[u64], mut scratch: Scratch<'_>) {
        let (n, s, t) =
            (self.r() / 2, scratch.take_zeroed(norm.len()), scratch.take_zeroed(norm.len()));
        let mut for_a = scratch.lend();
        let a = with_margins(a, &mut for_a);
        dispatch_gfni!(self.backend(), |simd| {
            for (half, centre) in [(&mut *s, n + 1), (&mut *t, n)] {
                fold(simd, half, n, a, [centre]);
            }
        });
        norm.copy_from_slice(s);
        words::add(norm, t);
        self.square_half(norm, scratch.lend());
        self.mul_halves(s, t, scratch.lend());
        self.times_y(s, scratch);
        words::add(norm, s);
    }

    /// `half *= Y`. The coefficient before a_0 is a_0 again, and the one after the last is zero.
    pub fn times_y(self, half: &mut [u64], mut scratch: Scratch<'_>) {
        let copy = with_margins(half, &mut scratch);
        copy[MARGIN_WORDS - 1] = half[0] << 63;
        dispatch!(self.backend(), |simd| {
            let before = Window::new(simd, copy, 64 * MARGIN_WORDS - 1).first(half.len());
            let after = Window::new(simd, copy, 64 * MARGIN_WORDS + 1).first(half.len());
            words::add_windows(simd, half, [before, after]);
            fold::clear_from(simd, half, self.r() / 2);
        });
    }

    /// `product *= factor`, where both are halves.
    pub fn mul_halves(self, product: &mut [u64], factor: &[u64], mut scratch: Scratch<'_>) {
        let (n, backend) = (self.r() / 2, self.backend());
        let (length, a, b) =
            (n.div_ceil(64), scratch.take(factor.len()), scratch.take(factor.len()));
        dispatch_gfni!(backend, |simd| {
            to_polynomial_basis(simd, a, product, length);
            to_polynomial_basis(simd, b, factor, length);
        });
        let wide = scratch.take(Self::wide_words(self.r()));
        let terms = [[&a[..length], &b[..length]]];
        product::multiply(backend, &mut wide[MARGIN_WORDS..], terms, scratch);
        dispatch_gfni!(backend, |simd| {
            from_polynomial_basis(simd, &mut wide[MARGIN_WORDS..], 2 * length);
            reduce(simd, product, wide, self.r());
        });
    }

    /// The length of a product in the polynomial basis, with its margins.
    const fn wide_words(r: usize) -> usize {
        MARGIN_WORDS
            + product::room((r / 2).div_ceil(64)).next_multiple_of(UNIT_WORDS)
            + 2 * MARGIN_WORDS
    }

    /// The scratch of any operation on halves but [`Ring::scaled_norm`], which needs two halves more.
    pub const fn half_blocks(r: usize) -> usize {
        let product = Block::count(2 * Self::half_words(r) + Self::wide_words(r))
            + product::blocks((r / 2).div_ceil(64), 1);
        let power = HalfSquaring::blocks(r);
        if product > power { product } else { power }
    }
}

/// The two square roots make one Y, and Y B_i is x^i (1 + x) plus its conjugate. So with w_i the
/// coefficient of B_i, a_i = w_(n+i) + w_(n-1-i) + w_(n+1+i) + w_(n-i).
#[inline(always)]
fn reduce<S: Simd>(simd: S, half: &mut [u64], wide: &[u64], r: usize) {
    with_known!(S, r in subfield::R => {
        fold(simd, half, r / 2, &wide[..Ring::wide_words(r)], [r / 2, r / 2 + 1])
    });
}

#[inline(always)]
fn to_polynomial_basis<S: Simd>(simd: S, polynomial: &mut [u64], half: &[u64], length: usize) {
    if const { S::LANES > 1 } {
        by_bytes::to_polynomial_basis(simd, polynomial, half, length);
    } else {
        polynomial.copy_from_slice(half);
        by_words::to_polynomial_basis(
            simd,
            &mut polynomial[..length.next_multiple_of(GROUP_WORDS)],
        );
    }
}

#[inline(always)]
fn from_polynomial_basis<S: Simd>(simd: S, words: &mut [u64], length: usize) {
    if const { S::LANES > 1 } {
        by_bytes::from_polynomial_basis(simd, words, length);
    } else {
        by_words::from_polynomial_basis(simd, &mut words[..length.next_multiple_of(GROUP_WORDS)]);
    }
}
