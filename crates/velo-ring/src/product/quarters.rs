//! The two levels of Karatsuba that fill a wide multiplier.
//!
//! They make nine products of a quarter of the length. Eight are multiplied as they are, and the
//! ninth as the four products of its halves, so that no pair of the multiplier is ever idle.

use velo_cpu::{Block, Pairs, Scratch, Simd, Vector, inlined, unrolled};

use super::{Terms, lanes, pieces};
use crate::words::{self, blocks_mut, each_in_blocks};

/// The scratch of [`multiply`].
pub const fn blocks(quarter: usize, terms: usize) -> usize {
    // Five sums of each factor, the products, room to lay out a second term, and the spare rows.
    (10 * terms + 20 + 8 * (terms - 1) + 8) * Block::count(quarter)
}

/// Sets `product` to the sum of the terms. A quarter of a factor must be whole blocks.
#[inline(always)]
pub fn multiply<S: Simd, const TERMS: usize>(
    simd: S,
    product: &mut [u64],
    terms: Terms<'_, TERMS>,
    mut scratch: Scratch<'_>,
) {
    let (quarter, count) = (product.len() / 8, S::Pairs::COUNT);
    let mut sums = terms;
    for factor in sums.as_flattened_mut() {
        *factor = evaluate(simd, scratch.take(5 * quarter), factor);
    }
    let (parts, spare) = (scratch.take((12 + 8 * TERMS) * quarter), scratch.take(8 * quarter));

    let half = quarter / 2;
    let ninths = [[0, 0], [half, half], [0, half], [half, 0]];
    let quarters = [[0; 2], [quarter; 2], [2 * quarter; 2], [3 * quarter; 2], [4 * quarter; 2]];
    let mut rest = &mut *parts;
    let mut multiply_four = inlined(
        #[inline(always)]
        |terms: &Terms<'_, TERMS>, starts: &[[usize; 2]], length: usize| {
            for starts in starts[..4].chunks(count) {
                side_by_side(simd, rest, terms, starts, &mut product[..2 * count * length], spare);
                rest = &mut core::mem::take(&mut rest)[2 * count * length..];
            }
        },
    );
    multiply_four(&sums, &ninths, half);
    multiply_four(&terms, &quarters, quarter);
    multiply_four(&sums, &quarters[1..], quarter);

    let (ninth, crossed) = parts.split_at_mut(2 * quarter);
    words::each_vector::<S>(
        quarter,
        #[inline(always)]
        |at| {
            let sum = simd.load(&crossed[at..]) ^ simd.load(&crossed[quarter + at..]);
            (simd.load(&ninth[half + at..]) ^ sum).store(&mut ninth[half + at..]);
        },
    );
    interpolate(simd, product, parts);
}

/// Sets `sums` to a0 + a1 + a2 + a3, a0 + a1, a2 + a3, a0 + a2 and a1 + a3.
#[inline(always)]
fn evaluate<'a, S: Simd>(simd: S, sums: &'a mut [u64], factor: &[u64]) -> &'a [u64] {
    let quarter = factor.len() / 4;
    let (mut targets, mut quarters) = ([(); 5].map(|()| &mut [][..]), [&[][..]; 4]);
    for (target, piece) in targets.iter_mut().zip(pieces::<5>(sums, quarter)) {
        *target = blocks_mut(piece, quarter);
    }
    unrolled!(I in 0 1 2 3, quarters[I] = words::blocks(&factor[I * quarter..], quarter));
    each_in_blocks(
        quarter,
        S::LANES,
        #[inline(always)]
        |i, at| {
            let mut loaded = [simd.splat(0); 4];
            unrolled!(I in 0 1 2 3, loaded[I] = simd.load(&quarters[I][i][at..]));
            let [a0, a1, a2, a3] = loaded;
            let values = [a0 ^ a1 ^ a2 ^ a3, a0 ^ a1, a2 ^ a3, a0 ^ a2, a1 ^ a3];
            unrolled!(I in 0 1 2 3 4, values[I].store(&mut targets[I][i][at..]));
        },
    );
    sums
}

/// Puts one product for each pair of the multiplier at the start of `products`, one after another.
/// Their factors begin at `starts`. `rows` is as long as all of them.
#[inline(always)]
fn side_by_side<S: Simd, const TERMS: usize>(
    simd: S,
    products: &mut [u64],
    terms: &Terms<'_, TERMS>,
    starts: &[[usize; 2]],
    rows: &mut [u64],
    spare: &mut [u64],
) {
    let (words, count) = (S::Pairs::WORDS, S::Pairs::COUNT);
    let length = rows.len() / words;
    lay_out(simd, products, terms, starts, length);
    lanes::multiply::<S, TERMS>(simd, rows, products, spare);
    let (products, mut at) = (&mut products[..length * words], 0);
    while at + words <= 2 * length {
        let rows = &rows[at * count..][..count * words];
        let mut square = [simd.load_pairs(rows); 4];
        for (i, row) in square[..count].iter_mut().enumerate() {
            *row = simd.load_pairs(&rows[i * words..]);
        }
        for (i, piece) in transpose(square)[..count].iter().enumerate() {
            piece.write(&mut products[2 * i * length..][..2 * length][at..]);
        }
        at += words;
    }
}

/// Makes the rows of [`lanes::multiply`] from `length` words of the factors, which begin at other
/// `starts` for each pair. The length is rounded up to whole blocks.
#[inline(always)]
pub fn lay_out<S: Simd, const TERMS: usize>(
    simd: S,
    rows: &mut [u64],
    terms: &Terms<'_, TERMS>,
    starts: &[[usize; 2]],
    length: usize,
) {
    let (words, count) = (S::Pairs::WORDS, S::Pairs::COUNT);
    let length = length.next_multiple_of(Block::WORDS);
    let rows = &mut rows[..length * TERMS * words];
    for (term, [a, b]) in terms.iter().enumerate() {
        let mut factors = [[&[][..]; 2]; 4];
        for i in 0..count {
            factors[i] = [
                words::blocks(&a[starts[i][0]..], length),
                words::blocks(&b[starts[i][1]..], length),
            ];
        }
        each_in_blocks(
            length,
            words,
            #[inline(always)]
            |block, at| {
                let mut squares = [[simd.load_pairs(&[0; Block::WORDS]); 4]; 2];
                for (i, [a, b]) in factors[..count].iter().enumerate() {
                    [squares[0][i], squares[1][i]] =
                        simd.load_pairs(&a[block][at..]).zip(simd.load_pairs(&b[block][at..]));
                }
                let rows = &mut rows[block * Block::WORDS * TERMS * words..]
                    [..Block::WORDS * TERMS * words];
                for (parity, &square) in squares.iter().enumerate() {
                    for (i, row) in transpose(square)[..count].iter().enumerate() {
                        row.write(&mut rows[((at + 2 * i + parity) * TERMS + term) * words..]);
                    }
                }
            },
        );
    }
}

/// Transposes the square matrix of pairs in the first registers.
#[inline(always)]
fn transpose<P: Pairs>([a, b, c, d]: [P; 4]) -> [P; 4] {
    let [a, b] = a.unzip(b);
    if const { P::COUNT < 4 } {
        return [a, b, c, d];
    }
    let [c, d] = c.unzip(d);
    let ([a, c], [b, d]) = (a.unzip(c), b.unzip(d));
    [a, b, c, d]
}

/// Sets `product` from the ninth product, a gap, and the other eight.
#[inline(always)]
fn interpolate<S: Simd>(simd: S, product: &mut [u64], parts: &[u64]) {
    let quarter = product.len() / 8;
    let mut eighths = [(); 8].map(|()| &mut [][..]);
    for (eighth, piece) in eighths.iter_mut().zip(pieces::<8>(product, quarter)) {
        *eighth = blocks_mut(piece, quarter);
    }
    let (parts, apart) = (words::blocks(parts, 20 * quarter), quarter / Block::WORDS);
    each_in_blocks(
        quarter,
        S::LANES,
        #[inline(always)]
        |i, at| {
            let part = inlined(
                #[inline(always)]
                |number: usize| {
                    let lower = 2 * number * apart + i;
                    [simd.load(&parts[lower][at..]), simd.load(&parts[lower + apart][at..])]
                },
            );
            let low = lanes::combine(part(2), part(3), part(6));
            let high = lanes::combine(part(4), part(5), part(7));
            let middle = lanes::combine(part(8), part(9), part(0));
            let even = lanes::combine([low[0], low[2]], [high[0], high[2]], [middle[0], middle[2]]);
            let odd = lanes::combine([low[1], low[3]], [high[1], high[3]], [middle[1], middle[3]]);
            unrolled!(I in 0 1 2 3, {
                even[I].store(&mut eighths[2 * I][i][at..]);
                odd[I].store(&mut eighths[2 * I + 1][i][at..]);
            });
        },
    );
}
