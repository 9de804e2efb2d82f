//! Independent products side by side: row `i` holds word `i` of each lane's polynomial.

use core::ops::BitXor;

use velo_cpu::{Simd, Vector, enter};

use super::karatsuba;

/// The longest operands that are multiplied in straight-line code.
pub const MAX_LEAF_WORDS: usize = 6;

/// The rows of `spare` that [`multiply`] needs.
pub const fn scratch_rows(words: usize) -> usize {
    let half = words.div_ceil(2);
    if words <= MAX_LEAF_WORDS { 0 } else { 2 * half + scratch_rows(half) }
}

/// `product = a * b` in each lane.
#[inline(always)]
pub fn multiply<S: Simd>(
    simd: S,
    product: &mut [S::Vector],
    a: &[S::Vector],
    b: &[S::Vector],
    spare: &mut [S::Vector],
) {
    match a.len() {
        1 => leaf::<S, 1>(simd, product, a, b),
        2 => leaf::<S, 2>(simd, product, a, b),
        3 => leaf::<S, 3>(simd, product, a, b),
        4 => leaf::<S, 4>(simd, product, a, b),
        5 => leaf::<S, 5>(simd, product, a, b),
        6 => leaf::<S, 6>(simd, product, a, b),
        _ => multiply_halves(simd, product, a, b, spare),
    }
}

fn multiply_halves<S: Simd>(
    simd: S,
    product: &mut [S::Vector],
    a: &[S::Vector],
    b: &[S::Vector],
    spare: &mut [S::Vector],
) {
    enter!(simd, {
        let (middle, spare) = spare.split_at_mut(2 * a.len().div_ceil(2));
        karatsuba::step(
            product,
            a,
            b,
            middle,
            #[inline(always)]
            |product, a, b| multiply(simd, product, a, b, spare),
        );
    });
}

/// A 128-bit coefficient in each lane. A leaf splits them into words only at its end.
#[derive(Clone, Copy)]
struct Wide<V>([V; 2]);

impl<V: Vector> BitXor for Wide<V> {
    type Output = Self;
    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self([self.0[0] ^ other.0[0], self.0[1] ^ other.0[1]])
    }
}

fn leaf<S: Simd, const WORDS: usize>(
    simd: S,
    product: &mut [S::Vector],
    a: &[S::Vector],
    b: &[S::Vector],
) {
    enter!(simd, {
        let (product, a, b) = (&mut product[..2 * WORDS], &a[..WORDS], &b[..WORDS]);
        let zero = simd.splat(0);
        let wide = &mut [Wide([zero; 2]); 2 * MAX_LEAF_WORDS][..2 * WORDS];
        if WORDS <= 3 {
            multiply_pairwise(wide, a, b);
        } else {
            let half = WORDS.div_ceil(2);
            let (a_sum, b_sum) = (&mut [zero; 3][..half], &mut [zero; 3][..half]);
            let middle = &mut [Wide([zero; 2]); 6][..2 * half];
            karatsuba::add_halves(a_sum, a);
            karatsuba::add_halves(b_sum, b);
            multiply_pairwise(&mut wide[..2 * half], &a[..half], &b[..half]);
            multiply_pairwise(&mut wide[2 * half..], &a[half..], &b[half..]);
            multiply_pairwise(middle, a_sum, b_sum);
            karatsuba::add_middle(wide, middle);
        }
        let mut carry = zero;
        for i in 0..2 * WORDS - 1 {
            let [low, high] = Vector::split_products(wide[i].0);
            (product[i], carry) = (low ^ carry, high);
        }
        product[2 * WORDS - 1] = carry;
    });
}

/// Karatsuba's identity on every pair of words, for up to three words: 1, 3 or 6 multiplies.
/// `product` starts as zero.
#[inline(always)]
fn multiply_pairwise<V: Vector>(product: &mut [Wide<V>], a: &[V], b: &[V]) {
    let mut diagonal = [product[0]; 3];
    for i in 0..a.len() {
        diagonal[i] = Wide(a[i].carryless_mul(b[i]));
        product[2 * i] = diagonal[i];
        for j in 0..i {
            let cross = Wide((a[i] ^ a[j]).carryless_mul(b[i] ^ b[j]));
            product[i + j] = product[i + j] ^ cross ^ diagonal[i] ^ diagonal[j];
        }
    }
}
