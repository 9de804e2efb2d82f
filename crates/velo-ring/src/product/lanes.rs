//! Karatsuba's method on independent products side by side, one in each pair of the multiplier.
//!
//! Row i of the factors is one register for each term, with word i of both factors in each pair. So
//! one addition serves both. Row i of a product is one register, with words 2i and 2i + 1 in each
//! pair. Factors and their product therefore have equally many rows.

use velo_cpu::{Block, Pairs, Simd, Vector, enter, inlined, unrolled};

use crate::words::{blocks, blocks_mut, each_in_blocks, each_vector};

/// The least length from `rows` up that halves, at least once, down to a leaf of 4, 6 or 10 rows.
#[inline(always)]
pub const fn supported_rows(rows: usize) -> usize {
    let unit = if rows <= 16 { 2 } else { rows.next_power_of_two() / 8 };
    if rows <= 4 * unit {
        4 * unit
    } else if rows <= 5 * unit && unit > 2 {
        5 * unit
    } else if rows <= 6 * unit {
        6 * unit
    } else {
        8 * unit
    }
}

/// Sets `product`, which has [`supported_rows`], to the sum of the terms. `spare` is as long.
#[inline(always)]
pub fn multiply<S: Simd, const TERMS: usize>(
    simd: S,
    product: &mut [u64],
    factors: &[u64],
    spare: &mut [u64],
) {
    match product.len() >> product.len().trailing_zeros() {
        3 => multiply_down_to::<S, TERMS, 3>(simd, product, factors, spare),
        5 => multiply_down_to::<S, TERMS, 5>(simd, product, factors, spare),
        _ => multiply_down_to::<S, TERMS, 2>(simd, product, factors, spare),
    }
}

/// A leaf has `2 * DIGITS` rows. The lowest levels are nested loops and not a recursion, because a
/// call between vector functions costs as much as a leaf.
#[inline(never)]
fn multiply_down_to<S: Simd, const TERMS: usize, const DIGITS: usize>(
    simd: S,
    product: &mut [u64],
    factors: &[u64],
    spare: &mut [u64],
) {
    if product.len() > 16 * DIGITS * S::Pairs::WORDS {
        return halve::<S, TERMS, DIGITS>(simd, product, factors, spare);
    }
    enter!(simd, {
        let twice = two_leaves_long::<S, TERMS, DIGITS>(simd);
        let four_times = level::<S, TERMS>(simd, 8 * DIGITS, twice);
        level::<S, TERMS>(simd, 16 * DIGITS, four_times)(product, factors, spare);
    });
}

/// One level above those. It has a frame of its own, since theirs is large in an unoptimised build.
#[inline(always)]
fn halve<S: Simd, const TERMS: usize, const DIGITS: usize>(
    simd: S,
    product: &mut [u64],
    factors: &[u64],
    spare: &mut [u64],
) {
    let rows = product.len() / S::Pairs::WORDS;
    let recurse = |product: &mut [u64], factors: &[u64], spare: &mut [u64]| {
        multiply_down_to::<S, TERMS, DIGITS>(simd, product, factors, spare)
    };
    enter!(simd, level::<S, TERMS>(simd, rows, recurse)(product, factors, spare));
}

/// Computes a product from factors, with spare rows to work in.
trait Multiply: Fn(&mut [u64], &[u64], &mut [u64]) {}

impl<F: Fn(&mut [u64], &[u64], &mut [u64])> Multiply for F {}

/// Puts a level for factors of `rows` rows on top of `inner`. Shorter ones pass through.
#[inline(always)]
fn level<S: Simd, const TERMS: usize>(simd: S, rows: usize, inner: impl Multiply) -> impl Multiply {
    const { assert!(TERMS <= 2, "the sums of the halves must fit in the product") };
    inlined(
        #[inline(always)]
        move |product: &mut [u64], factors: &[u64], spare: &mut [u64]| {
            let half = rows / 2 * S::Pairs::WORDS;
            let is_shorter = product.len() < 2 * half;
            let (middle, spare) = spare.split_at_mut(if is_shorter { 0 } else { half });
            // With one call of `inner`, its code is inlined once.
            for part in if is_shorter { 3..4 } else { 0..3 } {
                let (product, factors) = match part {
                    0 => (&mut *middle, add_halves(simd, &mut product[..TERMS * half], factors)),
                    1 => (&mut product[..half], factors),
                    2 => (&mut product[half..], &factors[TERMS * half..]),
                    _ => (&mut *product, factors),
                };
                inner(product, factors, spare);
            }
            if !is_shorter {
                add_middle(simd, product, &middle[..half]);
            }
        },
    )
}

/// Additions do not care about pairs, so they use the full width even if the multiplier is narrower.
#[inline(always)]
fn add_halves<'a, S: Simd>(simd: S, sum: &'a mut [u64], factors: &[u64]) -> &'a [u64] {
    let length = sum.len();
    let (low, high, sums) =
        (blocks(factors, length), blocks(&factors[length..], length), blocks_mut(sum, length));
    each_in_blocks(
        length,
        S::LANES,
        #[inline(always)]
        |i, at| (simd.load(&low[i][at..]) ^ simd.load(&high[i][at..])).store(&mut sums[i][at..]),
    );
    sum
}

/// Completes `product`, which holds the low product and then the high one.
#[inline(always)]
fn add_middle<S: Simd>(simd: S, product: &mut [u64], middle: &[u64]) {
    let quarter = middle.len() / 2;
    let [first, second, third, fourth] = super::pieces(product, quarter);
    let (lower, upper) = middle[..2 * quarter].split_at(quarter);
    let add = inlined(
        #[inline(always)]
        |[first, fourth, lower, upper]: [&[u64]; 4],
         [second, third]: [&mut [u64]; 2],
         at: usize| {
            let low = [simd.load_padded(first, at), simd.load_padded(second, at)];
            let high = [simd.load_padded(third, at), simd.load_padded(fourth, at)];
            let sums =
                combine(low, high, [simd.load_padded(lower, at), simd.load_padded(upper, at)]);
            sums[1].store_clipped(second, at);
            sums[2].store_clipped(third, at);
        },
    );
    if !quarter.is_multiple_of(Block::WORDS) {
        return each_vector::<S>(
            quarter,
            #[inline(always)]
            |at| add([first, fourth, lower, upper], [second, third], at),
        );
    }
    let (first, fourth) = (blocks(first, quarter), blocks(fourth, quarter));
    let (lower, upper) = (blocks(lower, quarter), blocks(upper, quarter));
    let (second, third) = (blocks_mut(second, quarter), blocks_mut(third, quarter));
    each_in_blocks(
        quarter,
        S::LANES,
        #[inline(always)]
        |i, at| {
            add([&first[i], &fourth[i], &lower[i], &upper[i]], [&mut second[i], &mut third[i]], at)
        },
    );
}

/// The four quarters of a product from the halves of its three parts, in five additions.
#[inline(always)]
pub fn combine<V: Copy + core::ops::BitXor<Output = V>>(
    low: [V; 2],
    high: [V; 2],
    middle: [V; 2],
) -> [V; 4] {
    let shared = low[1] ^ high[0];
    [low[0], shared ^ low[0] ^ middle[0], shared ^ high[1] ^ middle[1], high[1]]
}

/// The lowest level, in straight-line code that stores nothing but its result.
#[inline(always)]
fn two_leaves_long<S: Simd, const TERMS: usize, const DIGITS: usize>(simd: S) -> impl Multiply {
    inlined(
        #[inline(always)]
        move |product: &mut [u64], factors: &[u64], _: &mut [u64]| {
            let words = S::Pairs::WORDS;
            let product = &mut product[..4 * DIGITS * words];
            let factors = &factors[..4 * DIGITS * TERMS * words];
            let [low, high] = [0, 2 * DIGITS].map(|first| {
                inlined(
                    #[inline(always)]
                    move |row: usize, term: usize| {
                        simd.load_pairs(&factors[((first + row) * TERMS + term) * words..])
                    },
                )
            });
            let mut write = inlined(
                #[inline(always)]
                |quarter: usize, i: usize, row: S::Pairs| {
                    row.write(&mut product[(quarter * DIGITS + i) * words..])
                },
            );
            // In this order few rows are kept at once. The sums are those of `combine`.
            let [first, mut second] = framed_leaf::<_, TERMS, DIGITS>(simd, low);
            for (i, &row) in first.iter().enumerate() {
                write(0, i, row);
            }
            let [mut third, fourth] = framed_leaf::<_, TERMS, DIGITS>(simd, high);
            for i in 0..DIGITS {
                write(3, i, fourth[i]);
                let shared = second[i] ^ third[i];
                (second[i], third[i]) = (shared ^ first[i], shared ^ fourth[i]);
            }
            let middle = framed_leaf::<_, TERMS, DIGITS>(
                simd,
                #[inline(always)]
                |row, term| low(row, term) ^ high(row, term),
            );
            for i in 0..DIGITS {
                write(1, i, second[i] ^ middle[0][i]);
                write(2, i, third[i] ^ middle[1][i]);
            }
        },
    )
}

/// Unoptimised, three leaves in one frame would take most of a thread's stack.
#[inline(always)]
fn framed_leaf<S: Simd, const TERMS: usize, const DIGITS: usize>(
    simd: S,
    row: impl Fn(usize, usize) -> S::Pairs,
) -> [[S::Pairs; DIGITS]; 2] {
    let zero = simd.load_pairs(&[0; Block::WORDS]);
    if const { cfg!(debug_assertions) } {
        enter!(simd, leaf::<_, TERMS, DIGITS>(zero, row))
    } else {
        leaf::<_, TERMS, DIGITS>(zero, row)
    }
}

/// The two halves of a product of 2, 3 or 5 *digits* of two words: 9, 18 or 45 multiplies a term.
///
/// Coefficient k is the sum of (a_i + a_j)(b_i + b_j) over i < j with i + j = k, and of a_i b_i
/// over every i that has such a j or is k / 2. A product of digits stays in Karatsuba's three parts
/// until its coefficient is complete.
#[inline(always)]
fn leaf<P: Pairs, const TERMS: usize, const DIGITS: usize>(
    zero: P,
    row: impl Fn(usize, usize) -> P,
) -> [[P; DIGITS]; 2] {
    let add = inlined(
        #[inline(always)]
        |a: [P; 3], b: [P; 3]| [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2]],
    );
    let multiply = inlined(
        #[inline(always)]
        |i: usize, j: usize| {
            let mut sum = [zero; 3];
            for term in 0..TERMS {
                let mut digit = [zero; 2];
                for (word, digit) in digit.iter_mut().enumerate() {
                    let first = row(2 * i + word, term);
                    *digit = if i == j { first } else { first ^ row(2 * j + word, term) };
                }
                let [low, high] = digit;
                sum = add(sum, [low.product(), high.product(), (low ^ high).product()]);
            }
            sum
        },
    );

    let (mut diagonal, mut diagonals) = ([[zero; 3]; DIGITS], [zero; 3]);
    let (mut halves, mut last_high, mut last_middle) = ([[zero; DIGITS]; 2], zero, zero);
    // An unoptimised build gives every product its own stack, unless a `const` condition removes it.
    unrolled!(K in 0 1 2 3 4 5 6 7 8, if const { K < 2 * DIGITS - 1 } {
        if const { K < DIGITS } {
            diagonal[K % DIGITS] = multiply(K, K);
        }
        // Adding an entry a second time removes it.
        diagonals = add(diagonals, diagonal[K % DIGITS]);
        let mut coefficient = diagonals;
        unrolled!(I in 0 1 2 3, if const { K < DIGITS + I && K.saturating_sub(I) > I } {
            coefficient = add(coefficient, multiply(I, K.wrapping_sub(I)));
        });
        let [low, high, both] = coefficient;
        let middle = both ^ low ^ high;
        halves.as_flattened_mut()[K] = low ^ last_high ^ last_middle.straddle(middle);
        (last_high, last_middle) = (high, middle);
    });
    halves[1][DIGITS - 1] = last_high ^ last_middle.straddle(zero);
    halves
}
