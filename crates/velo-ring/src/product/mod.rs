//! Sums of products of binary polynomials, sized to their length.
//!
//! A factor is a *body*, which Karatsuba's method multiplies, and a *tail* of up to three words. The
//! three levels have bodies of 192, 384 and 640 words, and tails of one or two.
//!
//! - `lanes` multiplies as many products side by side as the multiplier has pairs of words.
//! - `quarters` makes that many products out of one.

mod lanes;
mod quarters;

use velo_cpu::{Backend, Block, MAX_LANES, Pairs, Scratch, Simd, dispatch, unrolled};

use crate::words::{self, LEVEL_1, with_known};

/// Pairs of equally long factors, whose products are summed.
type Terms<'a, const TERMS: usize> = [[&'a [u64]; 2]; TERMS];

/// The longest tail that is cheaper than padding.
const MAX_TAIL_WORDS: usize = 3;

/// The length of the body, which may be more than `words`.
#[inline(always)]
const fn body_words(words: usize, has_one_pair: bool) -> usize {
    let least = words.saturating_sub(MAX_TAIL_WORDS);
    // A body is whole blocks, and the shortest part that `quarters` multiplies is an eighth of it.
    let parts = if has_one_pair { 2 } else { 8 };
    parts * lanes::supported_rows(least.div_ceil(parts))
}

/// The room that [`multiply`] needs for the product of factors of this many words.
pub const fn room(words: usize) -> usize {
    let body = body_words(words, false);
    (2 * if body > words { body } else { words }).next_multiple_of(Block::WORDS)
}

/// The scratch of [`multiply`].
pub const fn blocks(words: usize, terms: usize) -> usize {
    let body = body_words(words, false);
    let padded = if body > words { 2 * terms * Block::count(body) } else { 0 };
    padded + quarters::blocks(body / 4, terms)
}

/// Sets `product`, which has at least [`room`], to the sum of the terms and then zeros.
#[inline(never)]
pub fn multiply<const TERMS: usize>(
    backend: Backend,
    product: &mut [u64],
    terms: Terms<'_, TERMS>,
    scratch: Scratch<'_>,
) {
    #[inline(always)]
    fn by_length<S: Simd, const TERMS: usize>(
        simd: S,
        product: &mut [u64],
        terms: Terms<'_, TERMS>,
        scratch: Scratch<'_>,
    ) {
        let length = terms[0][0].len();
        if const { TERMS > 1 || S::Pairs::COUNT == 1 } {
            return multiply_on(simd, product, terms, length, scratch);
        }
        with_known!(S, length in LEVEL_1.div_ceil(128), LEVEL_1.div_ceil(64) => multiply_on(simd, product, terms, length, scratch));
    }
    dispatch!(backend, |simd| by_length(simd, product, terms, scratch));
}

#[inline(always)]
fn multiply_on<S: Simd, const TERMS: usize>(
    simd: S,
    product: &mut [u64],
    mut terms: Terms<'_, TERMS>,
    length: usize,
    mut scratch: Scratch<'_>,
) {
    terms.as_flattened_mut().iter_mut().for_each(|factor| *factor = &factor[..length]);
    let body = body_words(length, S::Pairs::COUNT == 1);
    let mut bodies = terms;
    for factor in bodies.as_flattened_mut() {
        *factor = factor.get(..body).unwrap_or_else(|| {
            let padded = scratch.take_zeroed(body);
            padded[..length].copy_from_slice(factor);
            padded
        });
    }
    let (of_bodies, rest) = product.split_at_mut(2 * body);
    rest.fill(0);
    if const { S::Pairs::COUNT == 1 } {
        let (factors, spare) = (scratch.take(2 * TERMS * body), scratch.take(2 * body));
        quarters::lay_out(simd, factors, &bodies, &[[0; 2]], body);
        lanes::multiply::<S, TERMS>(simd, of_bodies, factors, spare);
    } else {
        quarters::multiply(simd, of_bodies, bodies, scratch);
    }
    for word in body..length {
        add_tail_word(simd, &mut product[word..], terms, body, word);
    }
}

/// Adds a[word] times all of b, and b[word] times the body of a, by the schoolbook method.
#[inline(always)]
fn add_tail_word<S: Simd, const TERMS: usize>(
    simd: S,
    sum: &mut [u64],
    terms: Terms<'_, TERMS>,
    body: usize,
    word: usize,
) {
    let (step, zero) = (S::Pairs::WORDS, simd.load_pairs(&[0; MAX_LANES]));
    let (mut rows, mut carry) = ([[(zero, &[][..]); 2]; TERMS], zero);
    for (row, [a, b]) in rows.iter_mut().zip(terms) {
        *row = [
            (simd.load_pairs(&[a[word]; MAX_LANES]), words::blocks(b, body)),
            (simd.load_pairs(&[b[word]; MAX_LANES]), words::blocks(a, body)),
        ];
    }
    let (beside_body, beyond) = sum.split_at_mut(body);
    let beside_body = words::blocks_mut(beside_body, body);
    words::each_in_blocks(
        body,
        step,
        #[inline(always)]
        |i, at| {
            let (mut even, mut odd) = (simd.load_pairs(&beside_body[i][at..]), zero);
            for &(word, factor) in rows.as_flattened() {
                let products = word.times(simd.load_pairs(&factor[i][at..]));
                (even, odd) = (even ^ products[0], odd ^ products[1]);
            }
            (even ^ odd.after(carry)).write(&mut beside_body[i][at..]);
            carry = odd;
        },
    );

    let mut words = [0; MAX_LANES];
    carry.write(&mut words);
    beyond[0] ^= words[step - 1];
    for (&[(word, _), _], [_, b]) in rows.iter().zip(terms) {
        for (i, &other) in b[body..].iter().enumerate() {
            word.times(simd.load_pairs(&[other; MAX_LANES]))[0].write(&mut words);
            unrolled!(HALF in 0 1, beyond[i + HALF] ^= words[HALF]);
        }
    }
}

/// The first `N` pieces of `length` words, whose lengths the compiler then knows to be equal.
#[inline(always)]
fn pieces<const N: usize>(mut words: &mut [u64], length: usize) -> [&mut [u64]; N] {
    let mut pieces = [(); N].map(|()| Default::default());
    for piece in &mut pieces {
        (*piece, words) = words.split_at_mut(length);
    }
    pieces
}
